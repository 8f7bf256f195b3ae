hindsight_library(report analysis drift maturity prometheus-cpp::core ${CSV_LIBRARY})

# The subfolders join this one's unit: units of their own would each parse the same headers again.
file(GLOB part_sources CONFIGURE_DEPENDS */*.cc */*.h)
target_sources(report PRIVATE ${part_sources})

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
add_custom_command(OUTPUT ${embedded} DEPENDS ${page_files} schemas.json
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake)
target_sources(report PRIVATE ${embedded})
# Apart from the other sources, so that a change to the page recompiles nothing else.
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
