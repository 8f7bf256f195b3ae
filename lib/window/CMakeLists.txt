hindsight_library(window join sketch)
