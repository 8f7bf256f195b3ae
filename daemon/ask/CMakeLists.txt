hindsight_library(ask host report PkgConfig::httplib OpenSSL::SSL)
