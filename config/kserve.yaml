# KServe's payload logger, bridged to Kafka. Requests are passed over, and each row of a response
# is a prediction. A row of two scores is read as [negative, positive].
kafka:
  brokers: localhost:9092
monitors:
  - name: card-fraud
    predictions:
      topic: inference-log
      envelope: kserve
      fields: {id: [id, $row]}
    labels:
      topic: labels
      # Such as {"request_id": "7f3a", "row": 0, "ts": "2026-03-14T09:30:00Z", "label": 1}.
      fields: {id: [request_id, row]}
      horizon: 90d
      silence: unknown
    threshold: 0.8
