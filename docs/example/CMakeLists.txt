cmake_minimum_required(VERSION 3.25)
project(score_stream C CXX)

find_package(hindsight CONFIG REQUIRED)
add_executable(score_stream score_stream.cc)
target_link_libraries(score_stream PRIVATE hindsight::lib)
