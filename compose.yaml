# PostgreSQL, Valkey, two servers and two workers on one machine. See docs/production.md.
name: dagfleet

x-dagfleet: &dagfleet
  build: .
  restart: unless-stopped
  # Longer than drain_timeout, so that running tasks can end.
  stop_grace_period: 75s
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }

x-settings: &settings
  DAGFLEET_DB: postgres://dagfleet:${POSTGRES_PASSWORD:?put it in .env}@postgres/dagfleet
  DAGFLEET_BROKER: redis://:${VALKEY_PASSWORD:?put it in .env}@valkey:6379
  DAGFLEET_SECRET_KEY: ${DAGFLEET_SECRET_KEY:?put it in .env}

x-server: &server
  <<: *dagfleet
  command: [serve]
  environment:
    <<: *settings
    DAGFLEET_TOKEN: ${DAGFLEET_TOKEN:?put it in .env}
  volumes:
    - ${DAGS:-./starter/dags}:/project/dags
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8420/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: dagfleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dagfleet]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # It holds nothing that the database does not, so it saves nothing.
    command: [valkey-server, --requirepass, "${VALKEY_PASSWORD:?put it in .env}", --save, ""]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?put it in .env}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 2s
      retries: 30

  server-a:
    <<: *server
    ports: ["127.0.0.1:8420:8420"]

  server-b:
    <<: *server
    ports: ["127.0.0.1:8421:8420"]

  worker:
    <<: *dagfleet
    command: [worker]
    environment: *settings
    volumes:
      - ${DAGS:-./starter/dags}:/project/dags:ro
    deploy:
      replicas: 2

volumes:
  postgres:
