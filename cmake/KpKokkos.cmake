# Finds Kokkos, which only the example and some tests need.

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos CONFIG QUIET)
endif()

# Debian's package names an include folder that does not exist.
if(TARGET trilinos_kokkoscore AND Kokkos_INCLUDE_DIRS)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()

if(TARGET Kokkos::kokkos)
  message(STATUS "Kokkos ${Kokkos_VERSION}: ${Kokkos_DIR}")
elseif(KokkosTools_REQUIRE_ALL)
  message(FATAL_ERROR "Kokkos was not found: install it, or set Kokkos_ROOT")
else()
  message(STATUS "Kokkos was not found (set Kokkos_ROOT): the example and its tests are left out")
endif()
