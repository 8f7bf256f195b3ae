hindsight_library(files config decode drift engine stats store ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads)
