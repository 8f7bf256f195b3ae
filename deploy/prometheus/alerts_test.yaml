# promtool test rules deploy/prometheus/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 5m
tests:
  - name: HindsightRecallLow fires when the interval is below the objective
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="recall"}'
        values: '0.7x24'
      - series: 'hindsight_recall_upper{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.68x24'
      - series: 'hindsight_recall_upper{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.85x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightRecallLow", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightRecallLow is quiet when the point is below but the interval is not, whatever mature says
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="recall"}'
        values: '0.7x24'
      - series: 'hindsight_recall{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.6x24'
      - series: 'hindsight_recall_upper{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.72x24'
      - series: 'hindsight_recall_upper{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.6x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightRecallLow", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightPrecisionLow fires when there is no estimate and mature is below
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="precision"}'
        values: '0.5x24'
      - series: 'hindsight_precision_upper{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.4x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightPrecisionLow", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightPrecisionLow is quiet when only observed is below
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="precision"}'
        values: '0.5x24'
      - series: 'hindsight_precision_upper{monitor="m", model="(acting)", window="30d", basis="observed"}'
        values: '0.4x24'
      - series: 'hindsight_precision_upper{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.6x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightPrecisionLow", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightMiscalibrated fires when the interval is above the objective
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_most{monitor="m", metric="ece"}'
        values: '0.05x24'
      - series: 'hindsight_ece_lower{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.06x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightMiscalibrated", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightMiscalibrated is quiet when the interval holds the objective
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_most{monitor="m", metric="ece"}'
        values: '0.05x24'
      - series: 'hindsight_ece_lower{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.04x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightMiscalibrated", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightObjectiveMissed fires when a floor and a ceiling are both crossed
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="auc"}'
        values: '0.9x24'
      - series: 'hindsight_auc_upper{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.88x24'
      - series: 'hindsight_objective_at_most{monitor="m", metric="fpr"}'
        values: '0.01x24'
      - series: 'hindsight_fpr_lower{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.02x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightObjectiveMissed", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", metric="auc"}', value: 1}
          - {labels: '{monitor="m", metric="fpr"}', value: 1}
  - name: HindsightObjectiveMissed is quiet when the missed objective has an alert of its own
    interval: 5m
    input_series:
      - series: 'hindsight_objective_at_least{monitor="m", metric="auc"}'
        values: '0.9x24'
      - series: 'hindsight_auc_upper{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.92x24'
      - series: 'hindsight_objective_at_least{monitor="m", metric="recall"}'
        values: '0.7x24'
      - series: 'hindsight_recall_upper{monitor="m", model="(acting)", window="30d", basis="estimated"}'
        values: '0.6x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightObjectiveMissed", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightFigureMissing fires when an objective has no figure, and recall has vanished
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
      - series: 'hindsight_history_seconds{monitor="m"}'
        values: '1728000x24'
      - series: 'hindsight_horizon_seconds{monitor="m"}'
        values: '864000x24'
      - series: 'hindsight_objective_at_least{monitor="m", metric="auc"}'
        values: '0.9x24'
      - series: 'hindsight_recall{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.8x3 stale'
      - series: 'hindsight_precision{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.5x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFigureMissing", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", metric="auc"}', value: 1}
          - {labels: '{monitor="m", metric="recall"}', value: 1}
  - name: HindsightFigureMissing is quiet when one monitor is new and the other has its figure
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
      - series: 'hindsight_history_seconds{monitor="new"}'
        values: '259200x24'
      - series: 'hindsight_horizon_seconds{monitor="new"}'
        values: '864000x24'
      - series: 'hindsight_objective_at_least{monitor="new", metric="auc"}'
        values: '0.9x24'
      - series: 'hindsight_history_seconds{monitor="m"}'
        values: '1728000x24'
      - series: 'hindsight_horizon_seconds{monitor="m"}'
        values: '864000x24'
      - series: 'hindsight_objective_at_least{monitor="m", metric="auc"}'
        values: '0.9x24'
      - series: 'hindsight_auc{monitor="m", model="(acting)", window="30d", basis="mature"}'
        values: '0.95x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFigureMissing", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightScoreDrift fires when the day's scores have drifted
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_window_seconds{monitor="m", window="24h"}'
        values: '86400x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="24h", feature="score"}'
        values: '1x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="24h", feature="amount"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightScoreDrift", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", feature="score"}', value: 1}
  - name: HindsightScoreDrift is quiet when only the hour's have
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_window_seconds{monitor="m", window="24h"}'
        values: '86400x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="24h", feature="score"}'
        values: '0x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="1h", feature="score"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightScoreDrift", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightFeatureDrift fires when a feature has drifted in the only window
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="1h", feature="amount"}'
        values: '1x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="1h", feature="score"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFeatureDrift", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", feature="amount"}', value: 1}
  - name: HindsightFeatureDrift is quiet when only a rate has
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_window_seconds{monitor="m", window="24h"}'
        values: '86400x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="24h", feature="amount"}'
        values: '0x24'
      - series: 'hindsight_drifted{monitor="m", model="(acting)", window="24h", feature="(flag rate)"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFeatureDrift", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightFlagRateChanged fires when the change is recent
    interval: 5m
    input_series:
      - series: 'hindsight_change_age_seconds{monitor="m", model="(acting)", signal="flag_rate", direction="down"}'
        values: '172800x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFlagRateChanged", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", direction="down"}', value: 1}
  - name: HindsightFlagRateChanged is quiet when it is three weeks old
    interval: 5m
    input_series:
      - series: 'hindsight_change_age_seconds{monitor="m", model="(acting)", signal="flag_rate", direction="down"}'
        values: '1814400x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightFlagRateChanged", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightMissesRising fires when misses rose ten days ago
    interval: 5m
    input_series:
      - series: 'hindsight_change_age_seconds{monitor="m", model="(acting)", signal="missed_positives", direction="up"}'
        values: '864000x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightMissesRising", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightMissesRising is quiet when they fell
    interval: 5m
    input_series:
      - series: 'hindsight_change_age_seconds{monitor="m", model="(acting)", signal="missed_positives", direction="down"}'
        values: '864000x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightMissesRising", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightQueueOverCapacity fires when a day brings more than can be reviewed
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_window_seconds{monitor="m", window="24h"}'
        values: '86400x24'
      - series: 'hindsight_review_capacity_daily_rows{monitor="m"}'
        values: '100x24'
      - series: 'hindsight_queue_daily_rows{monitor="m", window="24h"}'
        values: '130x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightQueueOverCapacity", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightQueueOverCapacity is quiet when only one hour is busy
    interval: 5m
    input_series:
      - series: 'hindsight_window_seconds{monitor="m", window="1h"}'
        values: '3600x24'
      - series: 'hindsight_window_seconds{monitor="m", window="24h"}'
        values: '86400x24'
      - series: 'hindsight_review_capacity_daily_rows{monitor="m"}'
        values: '100x24'
      - series: 'hindsight_queue_daily_rows{monitor="m", window="24h"}'
        values: '90x24'
      - series: 'hindsight_queue_daily_rows{monitor="m", window="1h"}'
        values: '400x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightQueueOverCapacity", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightPredictionsStalled fires when a steady stream stops
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
      - series: 'hindsight_latest_event_timestamp_seconds{monitor="m", stream="predictions"}'
        values: '0+300x12 3600x12'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightPredictionsStalled", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightPredictionsStalled is quiet when the stream comes in hourly batches
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
      - series: 'hindsight_latest_event_timestamp_seconds{monitor="m", stream="predictions"}'
        values: '0x11 3600x12'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightPredictionsStalled", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightLabelsStalled fires when a feed has stalled
    interval: 5m
    input_series:
      - series: 'hindsight_feed_stalled{monitor="m", source="chargeback", side="unflagged"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLabelsStalled", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", source="chargeback", side="unflagged"}', value: 1}
  - name: HindsightLabelsStalled is quiet when it is flowing
    interval: 5m
    input_series:
      - series: 'hindsight_feed_stalled{monitor="m", source="chargeback", side="unflagged"}'
        values: '0x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLabelsStalled", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightEventsRejected fires when 5% are rejected
    interval: 5m
    input_series:
      - series: 'hindsight_events_read_total{monitor="m", stream="labels"}'
        values: '0+1000x24'
      - series: 'hindsight_events_rejected_total{monitor="m", stream="labels", reason="missing_id"}'
        values: '0+50x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightEventsRejected", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", stream="labels"}', value: 1}
  - name: HindsightEventsRejected is quiet when 0.6% are
    interval: 5m
    input_series:
      - series: 'hindsight_events_read_total{monitor="m", stream="labels"}'
        values: '0+1000x24'
      - series: 'hindsight_events_rejected_total{monitor="m", stream="labels", reason="missing_id"}'
        values: '0+6x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightEventsRejected", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightLabelsUnmatched fires when half the labels match nothing
    interval: 5m
    input_series:
      - series: 'hindsight_labels_unmatched{monitor="m"}'
        values: '0+50x24'
      - series: 'hindsight_events_read_total{monitor="m", stream="labels"}'
        values: '0+100x24'
      - series: 'hindsight_history_seconds{monitor="m"}'
        values: '1728000x24'
      - series: 'hindsight_horizon_seconds{monitor="m"}'
        values: '864000x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLabelsUnmatched", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m"}', value: 1}
  - name: HindsightLabelsUnmatched is quiet when a horizon has not passed
    interval: 5m
    input_series:
      - series: 'hindsight_labels_unmatched{monitor="m"}'
        values: '0+50x24'
      - series: 'hindsight_events_read_total{monitor="m", stream="labels"}'
        values: '0+100x24'
      - series: 'hindsight_history_seconds{monitor="m"}'
        values: '259200x24'
      - series: 'hindsight_horizon_seconds{monitor="m"}'
        values: '864000x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLabelsUnmatched", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightEventsLost fires when a loss is there from the first scrape
    interval: 5m
    input_series:
      - series: 'hindsight_events_lost_total{monitor="m", stream="labels"}'
        values: '40x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightEventsLost", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{monitor="m", stream="labels"}', value: 1}
  - name: HindsightEventsLost is quiet when nothing is lost
    interval: 5m
    input_series:
      - series: 'hindsight_events_lost_total{monitor="m", stream="labels"}'
        values: '0x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightEventsLost", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightDown fires when the scrapes stop
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x3 stale'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightDown", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{}', value: 1}
  - name: HindsightDown is quiet when they go on
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightDown", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightLagging fires when the clock is an hour behind
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x24'
      - series: 'hindsight_clock_lag_seconds'
        values: '3600x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLagging", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{}', value: 1}
  - name: HindsightLagging is quiet when a restart takes ten minutes
    interval: 5m
    input_series:
      - series: 'hindsight_ready'
        values: '1x20 0 0 1 1'
      - series: 'hindsight_clock_lag_seconds'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightLagging", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightShardDown fires when no instance hears from a shard
    interval: 5m
    input_series:
      - series: 'hindsight_shard_up{shard="3", instance="a"}'
        values: '0x24'
      - series: 'hindsight_shard_up{shard="3", instance="b"}'
        values: '0x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightShardDown", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{shard="3"}', value: 1}
  - name: HindsightShardDown is quiet when only one instance is out of touch
    interval: 5m
    input_series:
      - series: 'hindsight_shard_up{shard="3", instance="a"}'
        values: '0x24'
      - series: 'hindsight_shard_up{shard="3", instance="b"}'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightShardDown", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightDiskLow fires when less than half the state's size is free
    interval: 5m
    input_series:
      - series: 'hindsight_state_bytes'
        values: '1e11x24'
      - series: 'hindsight_state_free_bytes'
        values: '2e10x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightDiskLow", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{}', value: 1}
  - name: HindsightDiskLow is quiet when more is
    interval: 5m
    input_series:
      - series: 'hindsight_state_bytes'
        values: '1e11x24'
      - series: 'hindsight_state_free_bytes'
        values: '6e10x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightDiskLow", alertstate="firing"})
        eval_time: 2h
        exp_samples: []

  - name: HindsightConfigRefused fires when a reload was refused
    interval: 5m
    input_series:
      - series: 'hindsight_config_reload_ok'
        values: '0x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightConfigRefused", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{}', value: 1}
  - name: HindsightConfigRefused is quiet when it was accepted
    interval: 5m
    input_series:
      - series: 'hindsight_config_reload_ok'
        values: '1x24'
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="HindsightConfigRefused", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
