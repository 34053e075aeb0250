# Untested: this file has not been run on a Docker engine. README.md has the steps.
services:
  gate:
    build:
      context: ../..
      dockerfile: examples/deploy/Dockerfile
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      # The folder and not the file: a mounted file does not follow a save that replaces it.
      - ./home:/gate
      - ../policies:/gate/policies:ro
      - keys:/gate/keys
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 20s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: gate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - ledger:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gate]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  keys:
  ledger:
