# A simulated fraud stream through Kafka, hindsight, Prometheus and Grafana, all on loopback:
#
#   docker compose -f deploy/docker/compose.yaml up --build
#
# The page is at http://localhost:9787 and Grafana at http://localhost:3000.
name: hindsight

x-hindsight: &hindsight
  build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
  entrypoint: [sh, -ec]
  depends_on:
    kafka: {condition: service_healthy}

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_RETENTION_MS: -1  # The simulated history is back-dated.
    healthcheck:
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server localhost:9092
      interval: 10s
      retries: 12

  stream:
    <<: *hindsight
    command: ["exec hindsight simulate --demo --live --brokers kafka:9092 --out stream"]
    volumes: ["shared:/var/lib/hindsight"]

  hindsight:
    <<: *hindsight
    # The stream writes its monitor once its history is sent; this adds where to listen.
    command:
      - |
        until test -s stream/config.yaml; do sleep 1; done
        {
          cat stream/config.yaml
          echo 'listen: 0.0.0.0:9787'
          echo 'http: {expose_without_authentication: true}'
          echo 'state_dir: /tmp/state'
        } > /tmp/config.yaml
        exec hindsight serve --config /tmp/config.yaml
    volumes: ["shared:/var/lib/hindsight"]
    ports: ["127.0.0.1:9787:9787"]

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus:/etc/prometheus/rules:ro
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      PROMETHEUS_URL: http://prometheus:9090
      GF_AUTH_ANONYMOUS_ENABLED: "true"
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards/hindsight:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  shared:  # Like the broker's data, it does not outlast the containers.
    driver_opts: {type: tmpfs, device: tmpfs, o: uid=9787}
