hindsight_library(setup files kafka registry)
