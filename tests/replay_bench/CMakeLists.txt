add_executable(only_parse only_parse.cc)
target_link_libraries(only_parse PRIVATE simdjson::simdjson)
