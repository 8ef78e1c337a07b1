# PostgreSQL for a head on the same machine. Only the head needs it, so it listens on loopback.
#
#   (umask 077; openssl rand -hex 24 > infra/postgres-password)
#   docker compose -f infra/compose.yaml up -d
#   export PADDOCK_DB="postgresql://paddock:$(cat infra/postgres-password)@127.0.0.1/paddock"
name: paddock

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: paddock
      POSTGRES_DB: paddock
      POSTGRES_PASSWORD_FILE: /run/secrets/password
    secrets: [password]
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --username=paddock]
      interval: 30s

secrets:
  password:
    file: postgres-password

volumes:
  data: {}
