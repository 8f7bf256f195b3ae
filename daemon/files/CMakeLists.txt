hindsight_library(files analysis config decode drift engine stats store ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads)
