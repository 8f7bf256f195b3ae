hindsight_library(admin files store)
