hindsight_library(decode config)
