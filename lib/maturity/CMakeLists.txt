hindsight_library(maturity engine stats)
