# The CMake package of a Kokkos that run.sh has unpacked from Debian unstable into this folder.
# Debian's own package names /usr/include, and libraries that it does not ship.

set(libraries ${CMAKE_CURRENT_LIST_DIR}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
add_library(Kokkos::kokkos INTERFACE IMPORTED)
include(${libraries}/cmake/Kokkos/KokkosConfigCommon.cmake)  # Its back ends, options and C++ standard.

target_include_directories(Kokkos::kokkos INTERFACE ${CMAKE_CURRENT_LIST_DIR}/usr/include/kokkos)
target_compile_features(Kokkos::kokkos INTERFACE cxx_std_${Kokkos_CXX_STANDARD})
target_link_libraries(Kokkos::kokkos INTERFACE -L${libraries} -lkokkoscore)
if("OPENMP" IN_LIST Kokkos_DEVICES)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(Kokkos::kokkos INTERFACE OpenMP::OpenMP_CXX)
endif()

# It needs a newer glibc and libstdc++ than the system's, so programs run on unstable's. An RPATH,
# unlike a RUNPATH, also serves the libraries' own dependencies.
file(GLOB loader ${libraries}/ld-linux*.so.?)
target_link_options(Kokkos::kokkos INTERFACE
  LINKER:--dynamic-linker=${loader},--disable-new-dtags,-rpath,${libraries},--allow-shlib-undefined)
