hindsight_library(calc files report)
