# Never run: no container engine was at hand. From this folder:
#   docker compose run --rm groundwork init
#   docker compose run --rm groundwork doctor
#   docker compose up -d
# For one-click links, set GROUNDWORK_DOMAIN and add `--profile https` before `up`.
name: groundwork

services:
  groundwork:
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
    volumes:
      - home:/data
    logging:
      driver: local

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
