add_executable(accuracy_bench main.cc triangles.cc)
target_link_libraries(accuracy_bench PRIVATE maturity)
