hindsight_library(engine window)
