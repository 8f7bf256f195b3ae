hindsight_library(registry decode host PkgConfig::httplib OpenSSL::SSL)
