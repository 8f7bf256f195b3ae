add_executable(only_consume only_consume.cc)
target_link_libraries(only_consume PRIVATE kafka)
add_executable(send_paced send_paced.cc)
target_link_libraries(send_paced PRIVATE kafka)
