# What `find_package(KokkosTools)` reads, and the archives that `cpack` makes.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/KokkosTools)
configure_package_config_file(cmake/KokkosToolsConfig.cmake.in package/KokkosToolsConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(package/KokkosToolsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT KokkosToolsTargets NAMESPACE KokkosTools:: DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/KpTool.cmake DESTINATION ${package_dir})
install(DIRECTORY common/include/kp TYPE INCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kp)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kp)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_NAME kp)
  set(CPACK_PACKAGE_CONTACT "The kp maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Profilers that a Kokkos application loads with no rebuild.")
  set(CPACK_GENERATOR TGZ)
  find_program(KP_DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(KP_DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
