cmake_minimum_required(VERSION 3.25)
project(hindsight VERSION 0.1.0 LANGUAGES C CXX)

option(HINDSIGHT_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Fused multiply-add would make a stored sum depend on the processor that computed it.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

hindsight_add_folders(lib)
get_property(lib_targets GLOBAL PROPERTY hindsight_libraries)
hindsight_add_folders(daemon)
add_subdirectory(daemon/cli) # Last, as it links all the others.
include(cmake/install.cmake)
if(HINDSIGHT_TESTS)
  find_package(GTest CONFIG REQUIRED)
  include(GoogleTest)
  enable_testing()
  hindsight_add_folders(tests)
endif()
