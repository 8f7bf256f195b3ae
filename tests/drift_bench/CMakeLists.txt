add_executable(drift_bench feature_cost.cc)
target_link_libraries(drift_bench PRIVATE sketch)
