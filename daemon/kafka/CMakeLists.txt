hindsight_library(kafka base PkgConfig::rdkafka spdlog::spdlog)
