# Sourced by the other scripts: fetches the tools that the machine lacks, and builds the app.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/citecast
target=${CARGO_TARGET_DIR:-$root/target}

# Runs a command in the repository and says how long it took. Stdout is left to the results.
step() {
    local name=$1 started=$SECONDS
    shift
    echo "==> $name" >&2
    (cd "$root" && "$@")
    echo "==> $name: $((SECONDS - started)) s" >&2
}

has() {
    command -v "$1" >/dev/null
}

# Runs a command with the WebAssembly tools first on PATH. Their Rust may be another version than the
# native one, so it gets its own build folder.
with_wasm() {
    PATH=$cache/wasm-toolchain/bin:$cache/wasm-bindgen/bin:$PATH CARGO_TARGET_DIR=$target/app "$@"
}

# Each tool runs for seconds, so compiling it unoptimised is the quicker way to the first screen.
install_crate() {
    CARGO_PROFILE_DEV_DEBUG=false cargo install --debug --locked --force "$@"
}

fetch_wasm_toolchain() {
    if [[ -x $cache/wasm-toolchain/bin/trunk ]]; then
        return
    elif has micromamba; then
        micromamba create --yes --quiet --prefix "$cache/wasm-toolchain" --channel conda-forge \
            rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 trunk >&2
    elif [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
        has trunk || install_crate trunk --root "$cache/wasm-toolchain"
    else
        echo "The app needs a WebAssembly toolchain." >&2
        echo "Run 'rustup target add wasm32-unknown-unknown' or install micromamba, then try again." >&2
        return 1
    fi
}

# The command-line tool must have exactly the library's version.
fetch_wasm_bindgen() {
    local version
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
    [[ $(with_wasm wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $version" ]] ||
        install_crate wasm-bindgen-cli --version "$version" --bin wasm-bindgen --root "$cache/wasm-bindgen"
}

fetch_chromium() {
    if [[ -n ${CHROME:-} ]] || has chromium || has chromium-browser || has google-chrome; then
        return
    elif has apt-get; then
        local as_root=(env DEBIAN_FRONTEND=noninteractive)
        [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
    else
        echo "The browser tests need Chromium. Put it on PATH, or set CHROME to its path." >&2
        return 1
    fi
}

# The browser tests read it from here.
fetch_axe_core() {
    local version=4.14.1 folder=$cache/axe-core
    if grep -qs "axe v$version" "$folder/axe.min.js"; then
        return
    elif ! has npm; then
        echo "The browser tests need axe-core, which is fetched with npm. Install Node.js, then try again." >&2
        return 1
    fi
    mkdir -p "$folder"
    (cd "$folder" && tar --extract --strip-components 1 --file "$(npm pack --silent "axe-core@$version")" package/axe.min.js)
}

# The fault tests start these themselves, and look for them on PATH and in these two places. Under root they
# run as nobody, who cannot enter root's home.
fetch_servers() {
    local prefix=$cache/servers
    [[ $EUID != 0 ]] || prefix=/var/cache/citecast/servers
    if { has initdb && has weed; } || [[ -x $prefix/bin/initdb && -x $prefix/bin/weed ]]; then
        return
    elif has micromamba; then
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge postgresql=18 seaweedfs=4.18 >&2
    else
        echo "The fault tests need PostgreSQL and SeaweedFS." >&2
        echo "Put initdb and weed on PATH, or install micromamba, then try again." >&2
        return 1
    fi
}

# Trunk rewrites dist/ even when nothing changed, and the binary that embeds it would be built again.
# What `trunk serve` leaves there has a script for reloading, and does not count.
app_is_current() {
    [[ -f dist/index.html && -z $(find app shared public Trunk.toml Cargo.toml Cargo.lock -newer dist/index.html) ]] &&
        ! grep -q well-known/trunk dist/index.html
}

trunk_build() {
    app_is_current || with_wasm trunk build --locked >&2
}

build_app() {
    step "WebAssembly toolchain" fetch_wasm_toolchain
    step "wasm-bindgen" fetch_wasm_bindgen
    step "Build the app" trunk_build
}

# The binary with the app inside. The argument is a feature, such as cuda, or empty.
build_citecast() {
    build_app
    # `--workspace --examples` selects the dependency features that the tests do, so both share one build.
    step "Build citecast" cargo build --release --locked --workspace --examples --bin citecast ${1:+--features "citecast/$1"}
}
