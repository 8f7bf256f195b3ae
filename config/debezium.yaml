# Two database tables, followed by Debezium: the scores that a service stores, and review cases.
# Paths name the tables' columns. Add `format: avro` and `schema_registry` for the Avro converter.
kafka:
  brokers: localhost:9092
monitors:
  - name: card-fraud
    predictions:
      topic: shop.public.scores
      envelope: debezium
      fields: {id: payment_id, time: scored_at, score: score, model: model_version, amount: amount}
    labels:
      topic: shop.public.cases
      envelope: debezium
      # The time must move when the verdict does, so that the latest verdict stands.
      fields: {id: payment_id, time: updated_at, label: status}
      positive: [fraud]
      negative: [cleared]
      ignore: [open]
      # A deleted case withdraws its verdict. Leave this out if old cases are purged.
      retract: [$delete]
      horizon: 90d
      silence: {held: unknown, passed: negative}
    threshold: 0.8
