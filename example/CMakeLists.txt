add_executable(kp_example heat.cpp main.cpp)
target_link_libraries(kp_example PRIVATE Kokkos::kokkos)
# Kokkos's templates need the application's usual visibility.
set_target_properties(kp_example PROPERTIES CXX_VISIBILITY_PRESET default INSTALL_RPATH_USE_LINK_PATH ON)
kp_install(kp_example)
