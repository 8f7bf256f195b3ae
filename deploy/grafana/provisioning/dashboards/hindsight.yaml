apiVersion: 1
providers:
  - name: hindsight
    folder: hindsight
    type: file
    options:
      path: /var/lib/grafana/dashboards/hindsight
