hindsight_library(sketch config)
