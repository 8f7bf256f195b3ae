hindsight_library(http base OpenSSL::SSL ZLIB::ZLIB Threads::Threads spdlog::spdlog)
