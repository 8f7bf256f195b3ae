add_executable(only_decode only_decode.cc)
target_link_libraries(only_decode PRIVATE files registry)
