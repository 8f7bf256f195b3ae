# The one source of hindsight's alerts; Grafana's copy is generated from it. docs/alerts.md is the
# runbook. Every instance exports the same figures, so each rule takes their max or min, never
# their sum.
groups:
  - name: hindsight-quality
    rules:
      # These fire when the whole interval misses the objective in some window: on `estimated`, or
      # on `mature` where there is no estimate. `observed` flatters while labels are due.
      - alert: HindsightRecallLow
        expr: |
          (
            min by (monitor) (hindsight_recall_upper{model="(acting)", basis="estimated"})
            or min by (monitor) (hindsight_recall_upper{model="(acting)", basis="mature"})
          ) < max by (monitor) (hindsight_objective_at_least{metric="recall"})
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.monitor }}: recall is below its objective"
          runbook: docs/alerts.md#hindsightrecalllow

      - alert: HindsightPrecisionLow
        expr: |
          (
            min by (monitor) (hindsight_precision_upper{model="(acting)", basis="estimated"})
            or min by (monitor) (hindsight_precision_upper{model="(acting)", basis="mature"})
          ) < max by (monitor) (hindsight_objective_at_least{metric="precision"})
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.monitor }}: precision is below its objective"
          runbook: docs/alerts.md#hindsightprecisionlow

      - alert: HindsightMiscalibrated
        expr: |
          (
            max by (monitor) (hindsight_ece_lower{model="(acting)", basis="estimated"})
            or max by (monitor) (hindsight_ece_lower{model="(acting)", basis="mature"})
          ) > min by (monitor) (hindsight_objective_at_most{metric="ece"})
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: the calibration error is above its objective"
          runbook: docs/alerts.md#hindsightmiscalibrated

      # The same for every other objective. The metric's name becomes a label.
      - alert: HindsightObjectiveMissed
        expr: |
          (
            min by (monitor, metric) (label_replace(
              {__name__=~"hindsight_.+_upper", model="(acting)", basis="estimated"},
              "metric", "$1", "__name__", "hindsight_(.+)_upper"))
            or min by (monitor, metric) (label_replace(
              {__name__=~"hindsight_.+_upper", model="(acting)", basis="mature"},
              "metric", "$1", "__name__", "hindsight_(.+)_upper"))
          ) < max by (monitor, metric) (hindsight_objective_at_least{metric!~"recall|precision"})
          or
          (
            max by (monitor, metric) (label_replace(
              {__name__=~"hindsight_.+_lower", model="(acting)", basis="estimated"},
              "metric", "$1", "__name__", "hindsight_(.+)_lower"))
            or max by (monitor, metric) (label_replace(
              {__name__=~"hindsight_.+_lower", model="(acting)", basis="mature"},
              "metric", "$1", "__name__", "hindsight_(.+)_lower"))
          ) > min by (monitor, metric) (hindsight_objective_at_most{metric!="ece"})
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.metric }} misses its objective"
          runbook: docs/alerts.md#hindsightobjectivemissed

      # An absent figure fires no threshold. Until a horizon has passed, absence is expected.
      - alert: HindsightFigureMissing
        expr: |
          (
            max by (monitor, metric) (hindsight_objective_at_least or hindsight_objective_at_most)
            or label_replace(max by (monitor) (
              max_over_time(hindsight_recall{model="(acting)", basis=~"estimated|mature"}[1d])
            ), "metric", "recall", "", "")
            or label_replace(max by (monitor) (
              max_over_time(hindsight_precision{model="(acting)", basis=~"estimated|mature"}[1d])
            ), "metric", "precision", "", "")
          )
          unless max by (monitor, metric) (label_replace(
            {__name__=~"hindsight_.+", model="(acting)", basis=~"estimated|mature", slice="", metric=""},
            "metric", "$1", "__name__", "hindsight_(.+)"))
          and on (monitor) max by (monitor) (hindsight_history_seconds)
            > max by (monitor) (hindsight_horizon_seconds) + 2 * 86400
          and on () max(hindsight_ready) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.metric }} has no value"
          runbook: docs/alerts.md#hindsightfiguremissing

  - name: hindsight-drift
    rules:
      # Windows under a day follow the time of day, so they count only where there is no other.
      - alert: HindsightScoreDrift
        expr: |
          max by (monitor, feature) (
            hindsight_drifted{model="(acting)",
              feature=~"score|score\\[.*|\\((flagged scores|predicted class)\\)"} == 1
            and on (monitor, window) hindsight_window_seconds
              >= on (monitor) group_left clamp_max(max by (monitor) (hindsight_window_seconds), 86400)
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.feature }} has drifted"
          runbook: docs/alerts.md#hindsightscoredrift

      - alert: HindsightFeatureDrift
        expr: |
          max by (monitor, feature) (
            hindsight_drifted{model="(acting)",
              feature!~"score|score\\[.*|\\((flagged scores|predicted class|flag rate|prevalence)\\)"} == 1
            and on (monitor, window) hindsight_window_seconds
              >= on (monitor) group_left clamp_max(max by (monitor) (hindsight_window_seconds), 86400)
          )
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.feature }} has drifted"
          runbook: docs/alerts.md#hindsightfeaturedrift

      - alert: HindsightFlagRateChanged
        expr: |
          min by (monitor, direction) (hindsight_change_age_seconds{model="(acting)", signal="flag_rate"})
            < 14 * 86400
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: the flag rate has gone {{ $labels.direction }}"
          runbook: docs/alerts.md#hindsightflagratechanged

      - alert: HindsightMissesRising
        expr: |
          min by (monitor) (
            hindsight_change_age_seconds{model="(acting)", signal="missed_positives", direction="up"}
          ) < 30 * 86400
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: missed positives are arriving faster"
          runbook: docs/alerts.md#hindsightmissesrising

      - alert: HindsightQueueOverCapacity
        expr: |
          max by (monitor) (
            hindsight_queue_daily_rows
            and on (monitor, window) hindsight_window_seconds
              >= on (monitor) group_left clamp_max(max by (monitor) (hindsight_window_seconds), 86400)
          ) > max by (monitor) (hindsight_review_capacity_daily_rows)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: more rows are flagged than can be reviewed"
          runbook: docs/alerts.md#hindsightqueueovercapacity

  - name: hindsight-input
    rules:
      # Silent for half an hour, and for twice as long as any silence that it came back from in
      # the last eight days. A daemon that is behind has its own alert.
      - alert: HindsightPredictionsStalled
        expr: |
          time() - max by (monitor) (hindsight_latest_event_timestamp_seconds{stream="predictions"})
            > 1800
          unless time() - max by (monitor) (hindsight_latest_event_timestamp_seconds{stream="predictions"})
            < 2 * max_over_time((
              max by (monitor) (hindsight_latest_event_timestamp_seconds{stream="predictions"})
              - max by (monitor) (hindsight_latest_event_timestamp_seconds{stream="predictions"} offset 5m)
              and on () max(hindsight_ready offset 5m) == 1
            )[8d:5m])
          unless on () (max(hindsight_clock_lag_seconds) > 900 or max(hindsight_ready) == 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.monitor }}: predictions have stopped"
          runbook: docs/alerts.md#hindsightpredictionsstalled

      - alert: HindsightLabelsStalled
        expr: max by (monitor, source, side) (hindsight_feed_stalled) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.source }} labels of {{ $labels.side }} rows have stopped"
          runbook: docs/alerts.md#hindsightlabelsstalled

      - alert: HindsightEventsRejected
        expr: |
          max by (monitor, stream) (sum without (reason) (increase(hindsight_events_rejected_total[1h])))
            > clamp_min(0.01 * max by (monitor, stream) (increase(hindsight_events_read_total[1h])), 5)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: over 1% of {{ $labels.stream }} are rejected"
          runbook: docs/alerts.md#hindsighteventsrejected

      # Before a horizon has been seen, labels of predictions that were never read are normal.
      - alert: HindsightLabelsUnmatched
        expr: |
          max by (monitor) (delta(hindsight_labels_unmatched[6h]))
            > clamp_min(0.1 * max by (monitor) (increase(hindsight_events_read_total{stream="labels"}[6h])), 10)
          and max by (monitor) (hindsight_history_seconds) > max by (monitor) (hindsight_horizon_seconds)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.monitor }}: over 10% of labels match no prediction"
          runbook: docs/alerts.md#hindsightlabelsunmatched

      # A loss is found on starting, before the first scrape, which `increase` would miss.
      - alert: HindsightEventsLost
        expr: |
          max by (monitor, stream) (hindsight_events_lost_total) > 0
          unless max by (monitor, stream) (hindsight_events_lost_total)
            == max by (monitor, stream) (last_over_time(hindsight_events_lost_total[14d] offset 1d))
        for: 0m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.monitor }}: Kafka dropped {{ $labels.stream }} before they were read"
          runbook: docs/alerts.md#hindsighteventslost

  - name: hindsight-daemon
    rules:
      - alert: HindsightDown
        expr: absent(hindsight_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No instance of hindsight is being scraped
          runbook: docs/alerts.md#hindsightdown

      - alert: HindsightLagging
        expr: max(hindsight_clock_lag_seconds) > 900 or min(hindsight_ready) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: hindsight is behind Kafka, so its figures are old
          runbook: docs/alerts.md#hindsightlagging

      - alert: HindsightShardDown
        expr: max by (shard) (hindsight_shard_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Shard {{ $labels.shard }} of hindsight is missing or stale, so no figures are served"
          runbook: docs/alerts.md#hindsightsharddown

      - alert: HindsightDiskLow
        expr: min(hindsight_state_free_bytes < clamp_min(hindsight_state_bytes / 2, 2 ^ 30))
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: hindsight's state is running out of disk
          runbook: docs/alerts.md#hindsightdisklow

      - alert: HindsightConfigRefused
        expr: min(hindsight_config_reload_ok) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: hindsight refused a changed config and runs on the older one
          runbook: docs/alerts.md#hindsightconfigrefused
