# Never run: no container engine was at hand. From this folder:
#   docker compose run --rm groundwork init
#   docker compose run --rm login        (only where OAuth needs a person to sign in)
#   docker compose run --rm groundwork doctor
#   docker compose up -d
# Secrets such as ANTHROPIC_API_KEY come from your shell, or from a file .env in this folder.
# For one-click links, set GROUNDWORK_DOMAIN and add `--profile https` before `up`.
# For PostgreSQL, set POSTGRES_PASSWORD, add `--profile postgres`, and put this in the settings:
#   database_url = "postgresql://groundwork:PASSWORD@postgres/groundwork"
name: groundwork

services:
  groundwork: &groundwork
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 150s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      - ANTHROPIC_API_KEY
      - ANTHROPIC_BASE_URL
      - GROUNDWORK_IMAP__PASSWORD
      - GROUNDWORK_SMTP__PASSWORD
      - GROUNDWORK_OAUTH__CLIENT_SECRET
    volumes:
      - home:/data
    logging:
      driver: local
    depends_on:
      postgres: {condition: service_healthy, required: false}

  # The browser comes back to a port on the host's loopback, which a container's own network would hide.
  login:
    <<: *groundwork
    profiles: [login]
    command: [login]
    network_mode: host
    restart: "no"
    depends_on: {}

  postgres:
    image: postgres:15
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: groundwork
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}  # The image refuses to start without one.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=groundwork]
      interval: 5s
    volumes:
      - postgres:/var/lib/postgresql/data

  caddy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    environment:
      GROUNDWORK_DOMAIN: ${GROUNDWORK_DOMAIN:-groundwork.owner.example}
      GROUNDWORK_UPSTREAM: groundwork:8080
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  home:
  certificates:
  postgres:
