# Two replicas on one database, at 127.0.0.1:8470 and :8471.
#   export VOUCHGATE_TOKEN=$(openssl rand -hex 24) POSTGRES_PASSWORD=$(openssl rand -hex 24)
#   docker compose --file deploy/compose.yaml up --build
name: vouchgate

services:
  vouchgate:
    build: ..
    command: [serve, --listen, "0.0.0.0:8470", --allow-host, vouchgate, --database, "postgres://vouchgate@database/vouchgate"]
    environment:
      VOUCHGATE_TOKEN: ${VOUCHGATE_TOKEN:?set it to a random token}
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a random password}
    deploy:
      replicas: 2
    ports: ["127.0.0.1:8470-8471:8470"]
    # The keys, which the replicas must share and the database must not have.
    volumes: ["keys:/state"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    restart: unless-stopped
    depends_on:
      database: {condition: service_healthy}

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: vouchgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a random password}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, vouchgate]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  keys:
  data:
