# yaml-language-server: $schema=schema.json
# Card payments: analysts review some, some are blocked, and missed fraud returns as chargebacks.
kafka:
  brokers: localhost:9092
monitors:
  - name: card-fraud
    predictions:
      topic: predictions
      fields: {id: payment_id, time: ts, score: score, model: model, amount: amount, entity: card}
    labels:
      fields: {id: payment_id}
      sources:
        review:
          topic: reviews
          fields: {label: verdict}
          positive: [fraud]
          negative: [genuine]
          ignore: [pending]
          exclude: [test_payment]
        chargeback:
          topic: chargebacks
          every_event_is: positive
      resolve: any_positive # A chargeback overrules a reviewer, whichever comes last.
      horizon: 120d
      silence: {held: unknown, passed: negative}
      assume: {block: [0.7, 0.95]} # Blocked payments never get a label.
    actions: {review: 0.6, block: 0.9}
    slices: [country, channel]
    features: {amount: numeric, channel: categorical}
    objectives:
      recall: {at_least: 0.7}
    review_capacity: 500
