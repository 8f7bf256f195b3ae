add_executable(only_consume only_consume.cc)
target_link_libraries(only_consume PRIVATE kafka)
