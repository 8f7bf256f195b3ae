hindsight_test(base_test base)
