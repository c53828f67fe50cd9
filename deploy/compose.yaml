# A primary on port 6379 of this machine, with replicas on 6380 and 6381:
#   EBB_PASSWORD=... docker compose -f deploy/compose.yaml up --build
name: ebb

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  # A stop saves the data.
  stop_grace_period: 5m
  configs:
    - source: ebb
      target: /etc/ebb/ebb.conf

x-replica: &replica
  <<: *node
  command: [server, /etc/ebb/ebb.conf, --bind, "*", --appendonly, "yes", --replicaof, primary, "6379"]
  depends_on: [primary]

services:
  primary:
    <<: *node
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["primary:/data"]
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:6380:6379"]
    volumes: ["replica-1:/data"]
  replica-2:
    <<: *replica
    ports: ["127.0.0.1:6381:6379"]
    volumes: ["replica-2:/data"]

configs:
  ebb:
    content: |
      include /opt/ebb/conf/recommended.conf
      requirepass '${EBB_PASSWORD:?set EBB_PASSWORD to a password with no single quote}'
      masterauth '${EBB_PASSWORD:?}'

volumes:
  primary:
  replica-1:
  replica-2:
