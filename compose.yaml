# A server, PostgreSQL, S3 and a worker for each GPU. docs/install.md says how to start it.

x-citecast: &citecast
  environment:
    CITECAST_DATABASE: postgres://citecast:${DATABASE_PASSWORD:?put DATABASE_PASSWORD in .env}@database/citecast
    CITECAST_STORE: s3://citecast
    CITECAST_LOG_FORMAT: json
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: citecast
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?put S3_SECRET in .env}
  depends_on:
    database: { condition: service_healthy }
    s3: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 45s

services:
  server:
    <<: *citecast
    build: { context: ., target: server }
    command: serve --listen 0.0.0.0:8080 --workers 0
    # For a proxy with TLS on this host.
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *citecast
    build: { context: ., target: worker }
    # Docker would give every replica the same GPU, so each sees all of them and locks the first free one.
    entrypoint:
      - bash
      - -c
      - |
        for gpu in $$(nvidia-smi --query-gpu=index --format=csv,noheader); do
          exec 9>"/gpus/$$gpu"
          flock --nonblock 9 && exec citecast worker --require-gpu --device "cuda:$$gpu"
        done
        echo "no GPU is free" >&2
        exit 1
    volumes: ["gpus:/gpus"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: citecast
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username citecast
      interval: 5s
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -dir=/data -s3 -ip=127.0.0.1 -s3.ip.bind=0.0.0.0 -volume.max=0 -master.volumeSizeLimitMB=1024 -master.peers=none -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: citecast
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET}
    volumes: ["artefacts:/data"]
    healthcheck:
      # It is ready once it has the bucket, which the first check makes.
      test: |
        echo s3.bucket.list | weed shell -master 127.0.0.1:9333 | grep -qw citecast ||
          { echo s3.bucket.create -name citecast | weed shell -master 127.0.0.1:9333; false; }
      interval: 5s
      start_period: 1m
    restart: unless-stopped

volumes:
  artefacts:
  database:
  gpus:
