hindsight_library(config event PkgConfig::yaml)
