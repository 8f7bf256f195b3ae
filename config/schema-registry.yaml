# Avro predictions from a schema registry, with a label source in Protobuf and one in JSON.
kafka:
  brokers: localhost:9092
schema_registry:
  url: http://localhost:8081
  # username: hindsight
  # password: ${REGISTRY_PASSWORD}
monitors:
  - name: card-fraud
    predictions:
      topic: predictions
      format: avro
    labels:
      sources:
        review: {topic: cases, format: protobuf}
        chargeback: {topic: disputes, every_event_is: positive}
      horizon: 90d
      silence: {held: unknown, passed: negative}
    threshold: 0.8
