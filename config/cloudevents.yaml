# One topic of CloudEvents, in binary or structured mode, that carries scores and chargebacks.
# Paths name fields of an event's data, and its `time` attribute is the time.
kafka:
  brokers: localhost:9092
monitors:
  - name: card-fraud
    predictions:
      topic: payment-events
      envelope: cloudevents
      filter: {$header.ce_type: [com.example.payment.scored]}
      fields: {id: payment_id, score: risk}
    labels:
      topic: payment-events
      envelope: cloudevents
      filter: {$header.ce_type: [com.example.payment.disputed]}
      fields: {id: payment_id, label: outcome}
      # Every dispute is a positive, until its outcome says that it was withdrawn.
      every_event_is: positive
      retract: [withdrawn]
      horizon: 90d
      silence: negative
    threshold: 0.8
