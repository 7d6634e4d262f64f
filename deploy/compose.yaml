# A whole cluster on one machine, with one node of each store:
#
#   export POSTGRES_PASSWORD=...
#   docker compose up --detach --scale worker=2
#   docker compose logs server        # the link with the first token
#
# Only the server is published, and only on loopback. Cassandra, Pulsar and Qdrant have no passwords here.
name: factloom

x-factloom: &factloom
  build: ..
  restart: unless-stopped
  stop_grace_period: 90s
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password}
    FACTLOOM_LLM_KEY: ${FACTLOOM_LLM_KEY:-}
  volumes:
    - ./cluster.toml:/data/factloom.toml:ro
    - models:/home/factloom/.cache
  depends_on:
    postgres: { condition: service_healthy }
    cassandra: { condition: service_healthy }
    pulsar: { condition: service_healthy }
    qdrant: { condition: service_started }

services:
  server:
    <<: *factloom
    ports: ["127.0.0.1:8750:8750"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8750/ready')"]
      interval: 5s

  worker:
    <<: *factloom
    command: [worker, all]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: factloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, factloom]
      interval: 5s

  cassandra:
    image: cassandra:5.0
    restart: unless-stopped
    environment:
      MAX_HEAP_SIZE: 2G
    # By default a write is acknowledged before its log is safe, and a single node then loses rows in a crash.
    entrypoint:
      - bash
      - -c
      - >-
        sed -i -e 's/^commitlog_sync:.*/commitlog_sync: batch/' -e '/^commitlog_sync_period/d'
        /etc/cassandra/cassandra.yaml && exec docker-entrypoint.sh cassandra -f
    volumes: [cassandra:/var/lib/cassandra]
    healthcheck:
      test: [CMD, cqlsh, --execute, DESCRIBE KEYSPACES]
      interval: 10s
      start_period: 180s

  pulsar:
    image: apachepulsar/pulsar:4.2.4
    restart: unless-stopped
    command: [bin/pulsar, standalone, --no-functions-worker, --no-stream-storage, --advertised-address, pulsar]
    environment:
      PULSAR_MEM: -Xmx1g -XX:MaxDirectMemorySize=1g
    volumes: [pulsar:/pulsar/data]
    healthcheck:
      test: [CMD, bin/pulsar-admin, namespaces, policies, public/default]
      interval: 10s
      start_period: 180s

  qdrant:
    image: qdrant/qdrant:v1
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]

volumes: { models: {}, postgres: {}, cassandra: {}, pulsar: {}, qdrant: {} }
