hindsight_library(drift engine stats)
