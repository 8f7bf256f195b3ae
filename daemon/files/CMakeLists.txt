hindsight_library(files config stats)
