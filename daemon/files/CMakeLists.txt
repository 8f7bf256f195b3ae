hindsight_library(files config decode engine stats store ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads)
