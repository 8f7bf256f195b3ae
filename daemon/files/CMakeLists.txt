hindsight_library(files config decode engine stats ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads)
