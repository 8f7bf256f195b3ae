hindsight_library(join config)
