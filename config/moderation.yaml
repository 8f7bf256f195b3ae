# yaml-language-server: $schema=schema.json
# Posts: moderators judge the queue, and random samples of what was left up or removed unseen.
kafka:
  brokers: localhost:9092
monitors:
  - name: moderation
    predictions:
      topic: post-scores
      fields: {id: post_id, time: ts, score: score, model: model}
    labels:
      topic: moderation-verdicts
      fields: {id: post_id, time: ts, label: verdict, audit_rate: sample_rate}
      positive: [violation]
      negative: [allowed]
      ignore: [escalated]
      horizon: 14d
      silence: unknown
      audit: [unflagged, remove]
    actions: {queue: 0.5, remove: 0.95}
    windows: [24h, 7d, 30d]
    slices: [language]
    features: {language: categorical, length: numeric}
    reference: {trailing: 28d}
    objectives:
      precision: {at_least: 0.9}
