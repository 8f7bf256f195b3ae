hindsight_test(drift_test drift)
