hindsight_library(simulate base)
