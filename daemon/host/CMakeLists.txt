hindsight_library(host base)
