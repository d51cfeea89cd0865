# A cluster on one machine. deploy/compose runs it on your own folders; with none of the variables
# set, it uses named volumes. docs/operations.md lists the variables.

x-server: &server
  image: ${TENON_IMAGE:-tenon}
  user: ${TENON_USER:-10001:10001}
  # The root of all jobs. A folder keeps its path, so that a client on the host can name its files.
  working_dir: ${TENON_DATA:-/data}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # A worker drains for up to 25 seconds.
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, tenon, health, "127.0.0.1:7070"]
    interval: 5s
    timeout: 10s
    retries: 5

services:
  coordinator:
    <<: *server
    build:
      context: ../build/dist
      dockerfile: ../../deploy/Dockerfile
      args:
        BASE: ${TENON_BASE:-debian:bookworm-slim}
    # The page is published on loopback only, where it needs no TLS.
    command: [coordinator, "--listen=0.0.0.0:7070", "--http=0.0.0.0:7080", --http-no-tls]
    ports:
      - "127.0.0.1:${TENON_PORT:-7070}:7070"
      - "127.0.0.1:${TENON_HTTP_PORT:-7080}:7080"
    volumes:
      - ${TENON_DATA:-data}:${TENON_DATA:-/data}
      # The coordinator makes the token and the certificate on its first start.
      - ${TENON_SECRETS:-secrets}:/etc/tenon
      - state:/var/lib/tenon

  worker:
    <<: *server
    command:
      - worker
      - --coordinator=coordinator:7070
      - --listen=0.0.0.0:7070
      - --http=0.0.0.0:7080
    # A worker takes its memory budget from this limit.
    mem_limit: ${TENON_WORKER_MEMORY:-2g}
    depends_on:
      coordinator:
        condition: service_healthy
    volumes:
      - ${TENON_DATA:-data}:${TENON_DATA:-/data}
      - ${TENON_SECRETS:-secrets}:/etc/tenon:ro
      # Spill files have no names, so workers can share this.
      - scratch:/var/tmp

volumes:
  data:
  scratch:
  secrets:
  state:
