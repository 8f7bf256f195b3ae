global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules/alerts.yaml]
scrape_configs:
  - job_name: hindsight
    static_configs:
      - targets: ["hindsight:9787"]
