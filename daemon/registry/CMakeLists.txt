hindsight_library(registry decode PkgConfig::httplib OpenSSL::SSL)
