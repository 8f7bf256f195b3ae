# Edit this, check it with `hindsight check --config /etc/hindsight/config.yaml`, then run
# `systemctl enable --now hindsight`. More examples are in /usr/share/hindsight/config.
# This file is readable by all: keep secrets in /etc/hindsight/environment (mode 600), and name
# them here as ${NAME}.
kafka:
  brokers: localhost:9092
state_dir: /var/lib/hindsight
monitors:
  - name: card-fraud
    predictions: {topic: predictions}
    labels:
      topic: labels
      horizon: 90d
      silence: {held: unknown, passed: negative}
    threshold: 0.5
