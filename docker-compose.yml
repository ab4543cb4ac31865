# A team server with a queue and workers. docs/team-server.md says how to make its secrets.
version: "3.8"

x-sinew: &sinew
  image: sinew
  build: {context: ., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  nats:
    image: nats:2.9-alpine
    restart: unless-stopped
    command: [nats-server, -js, --store_dir, /data, --addr, 0.0.0.0, --port, "4222", --http_port, "8222",
              --auth, "${NATS_TOKEN:?put a random NATS_TOKEN in .env}"]
    networks: [inside]
    volumes: ["queue:/data"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 10s

  server:
    <<: *sinew
    command: [sinewd, --shared, --listen, "0.0.0.0:7878", --metrics, "0.0.0.0:7879", --data, /var/lib/sinew,
              --tls-cert, /run/secrets/certificate, --tls-key, /run/secrets/key]
    environment:
      SINEW_QUEUE: "nats://${NATS_TOKEN}@nats:4222"
      SINEW_CA: /run/secrets/certificate
    secrets: [certificate, key]
    networks: [inside, default]
    ports: ["7878:7878", "7879:7879"]
    volumes: ["data:/var/lib/sinew"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, sinewd, health, "tls://localhost:7878"]
      interval: 10s
    depends_on: [nats]

  # One for each processor: docker-compose up -d --scale worker=8
  worker:
    <<: *sinew
    command: [sinew-worker, --server, "tls://server:7878"]
    environment:
      SINEW_QUEUE: "nats://${NATS_TOKEN}@nats:4222"
      SINEW_CA: /run/secrets/certificate
      SINEW_TOKEN_FILE: /run/secrets/worker_token
    secrets: [certificate, worker_token]
    networks: [inside]
    stop_grace_period: 2m
    depends_on: [server]

networks:
  inside: {internal: true}

volumes:
  data:
  queue:

secrets:
  certificate: {file: secrets/certificate.pem}
  key: {file: secrets/key.pem}
  worker_token: {file: secrets/worker_token}
