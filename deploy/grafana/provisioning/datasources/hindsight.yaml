apiVersion: 1
datasources:
  - name: Prometheus (hindsight)
    type: prometheus
    uid: hindsight-prometheus
    access: proxy
    url: $PROMETHEUS_URL
