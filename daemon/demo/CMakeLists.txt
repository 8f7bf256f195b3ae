hindsight_library(demo config serve simulate)
