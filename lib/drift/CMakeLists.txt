hindsight_library(drift maturity)
