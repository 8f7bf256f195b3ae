hindsight_library(files analysis config decode drift engine host stats store ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads)
