hindsight_library(store engine PkgConfig::rocksdb spdlog::spdlog Threads::Threads)
