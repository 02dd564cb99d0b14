# Two images of one binary: `server`, which is small, and `worker`, which has the CUDA toolkit.

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
# CUDA is loaded when the binary runs, so building needs only its version: that of the worker's image.
ENV CUDARC_CUDA_VERSION=13000
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo install --locked --path worker --features cuda --root /installed

# Kernels are compiled on first use, which takes NVRTC and the headers. Only the devel image has both.
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04 AS worker
COPY --from=build /installed/bin/citecast /usr/local/bin/
RUN useradd --create-home --uid 10001 citecast && install --directory --owner citecast /gpus
USER citecast
WORKDIR /home/citecast
ENTRYPOINT ["citecast"]
CMD ["worker", "--require-gpu"]

FROM debian:bookworm-slim AS server
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed/bin/citecast /usr/local/bin/
RUN useradd --create-home --uid 10001 citecast
USER citecast
WORKDIR /home/citecast
EXPOSE 8080
HEALTHCHECK --start-period=5m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["citecast"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
