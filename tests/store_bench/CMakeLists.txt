add_executable(store_soak soak.cc)
target_link_libraries(store_soak PRIVATE store)
