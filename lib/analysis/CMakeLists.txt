hindsight_library(analysis maturity)
