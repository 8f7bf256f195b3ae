# yaml-language-server: $schema=schema.json
# Loan applications: only those approved can ever default, and that takes up to a year to show.
kafka:
  brokers: localhost:9092
monitors:
  - name: lending
    predictions:
      topic: applications
      fields: {id: application_id, time: decided_at, score: pd, model: scorecard, held: outcome}
      held_values: [declined, withdrawn]
    labels:
      topic: loan-events
      fields: {id: application_id, time: ts, label: status}
      positive: [default, written_off]
      negative: [repaid]
      ignore: [current, in_arrears]
      resolve: any_positive
      horizon: 365d
      grace: 35d # The servicer reports once a month.
      max_quiet: 35d
      silence: {held: unknown, passed: negative}
    threshold: 0.08
    threshold_note: the highest probability of default that policy approves without an override
    population: passed
    windows: [30d, 90d, 365d]
    slices: [product, channel]
    features: {income: numeric, amount: numeric, employment: categorical}
    reference: {first: 90d}
    export: [calibration_slope, calibration_intercept]
