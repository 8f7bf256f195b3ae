hindsight_library(cluster admin serve)
