# Three components: `program` and `library` for `cmake --install`, and `service`, which only the
# .deb has, as it writes under /etc.
include(GNUInstallDirs)

set(described ${PROJECT_BINARY_DIR}/described)
add_custom_command(
  OUTPUT ${described}/hindsight.1 ${described}/hindsight
  COMMAND ${CMAKE_COMMAND} -E make_directory ${described}
  COMMAND hindsight manual man > ${described}/hindsight.1
  COMMAND hindsight manual bash > ${described}/hindsight
  DEPENDS hindsight)
add_custom_target(manual ALL DEPENDS ${described}/hindsight.1)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS hindsight COMPONENT program)
install(FILES ${described}/hindsight.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${described}/hindsight DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY config deploy/grafana deploy/prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/hindsight
        PATTERN source EXCLUDE PATTERN "*_test.yaml" EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES deploy/systemd/hindsight.service DESTINATION lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/debian/config.yaml DESTINATION /etc/hindsight COMPONENT service EXCLUDE_FROM_ALL)

add_library(lib INTERFACE)
target_link_libraries(lib INTERFACE ${lib_targets})
target_compile_features(lib INTERFACE cxx_std_20)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hindsight)
install(TARGETS lib ${lib_targets} EXPORT hindsight-targets COMPONENT library
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/hindsight COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hindsight)
install(DIRECTORY lib DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hindsight COMPONENT library
        FILES_MATCHING PATTERN "*.h")
install(EXPORT hindsight-targets NAMESPACE hindsight:: DESTINATION ${package_folder} COMPONENT library)
install(FILES cmake/hindsight-config.cmake cmake/library_dependencies.cmake
        DESTINATION ${package_folder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "hindsight maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Monitor of deployed classifiers whose labels come late")
set(CPACK_COMPONENTS_ALL program service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/conffiles)
include(CPack)
