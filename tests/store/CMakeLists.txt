hindsight_test(store_test store)
