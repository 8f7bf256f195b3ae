hindsight_test(stats_test analysis)
