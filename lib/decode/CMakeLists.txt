hindsight_library(decode config protobuf::libprotobuf ${CSV_LIBRARY})
