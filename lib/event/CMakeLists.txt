hindsight_library(event base)
