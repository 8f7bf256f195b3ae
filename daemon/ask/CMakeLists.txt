hindsight_library(ask report PkgConfig::httplib OpenSSL::SSL)
