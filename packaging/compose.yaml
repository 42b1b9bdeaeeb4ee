# Three combined nodes. Clients on the host use 127.0.0.1:9092, and other containers keelson-1:19092.

x-node: &node
  build: {context: .., dockerfile: packaging/Containerfile}
  restart: unless-stopped
  stop_grace_period: 1m

x-settings: &settings
  CLUSTER_ID: ${CLUSTER_ID:-S2VlbHNvbkNvbXBvc2VEZQ}
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@keelson-1:9093,2@keelson-2:9093,3@keelson-3:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
  KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2

services:
  keelson-1:
    <<: *node
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["data-1:/var/lib/keelson"]
    environment:
      <<: *settings
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://keelson-1:19092
  keelson-2:
    <<: *node
    ports: ["127.0.0.1:9192:9092"]
    volumes: ["data-2:/var/lib/keelson"]
    environment:
      <<: *settings
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9192,INTERNAL://keelson-2:19092
  keelson-3:
    <<: *node
    ports: ["127.0.0.1:9292:9092"]
    volumes: ["data-3:/var/lib/keelson"]
    environment:
      <<: *settings
      KAFKA_NODE_ID: 3
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9292,INTERNAL://keelson-3:19092

volumes:
  data-1:
  data-2:
  data-3:
