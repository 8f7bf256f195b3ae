hindsight_test(cluster_test cluster)
