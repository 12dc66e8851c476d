# Put your settings in .env beside this file, then: docker compose up -d --scale worker=2
# docs/deployment.md has the rest.
name: recado

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-image: &image
  <<: *service
  build: {context: ., dockerfile: deploy/Dockerfile}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-recado: &recado
  <<: *image
  env_file: [{path: .env, required: false}]
  environment:
    RECADO_HOME: /data
    RECADO_CACHE_DIR: /cache
    RECADO_REDIS_URL: redis://redis:6379/0
    RECADO_CHROMA_URL: http://chroma:8000
    RECADO_CONSOLE_HOST: 0.0.0.0
    RECADO_CONSOLE_PORT: "4111"
    RECADO_HOST_ALIAS: host.docker.internal  # so that 127.0.0.1 in .env means the host
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes: [home:/data, cache:/cache]
  networks: [default, stores]
  stop_grace_period: 30s
  depends_on:
    redis: {condition: service_healthy}
    chroma: {condition: service_started}

x-checked: &checked
  interval: 30s
  timeout: 15s
  start_period: 60s

services:
  redis:
    <<: *service
    image: redis:7.2-alpine
    command:
      [redis-server, --bind, 0.0.0.0, --port, "6379", --protected-mode, "no", --dir, /data,
       --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      <<: *checked
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
    volumes: [redis:/data]
    networks: [stores]

  chroma:
    <<: *image  # so that it is the version that Recado pins
    command: [chroma, run, --path, /data, --host, 0.0.0.0, --port, "8000"]
    environment: {ANONYMIZED_TELEMETRY: "False"}
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/api/v2/heartbeat"]
    volumes: [chroma:/data]
    networks: [stores]

  gateway:
    <<: *recado
    command: [recado, gateway]
    healthcheck:
      <<: *checked
      test: [CMD, recado, health, gateway]

  worker:
    <<: *recado
    command: [recado, worker]
    healthcheck:
      <<: *checked
      test: [CMD, recado, health, worker]

  console:
    <<: *recado
    command: [recado, console]
    ports: ["127.0.0.1:4111:4111"]
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:4111/healthz"]

networks:
  stores: {internal: true}

volumes:
  redis:
  chroma:
  home:
  cache:
