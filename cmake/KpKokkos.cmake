# Finds Kokkos, which only the example and some tests need.

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos CONFIG QUIET)
endif()

# Debian's package names an include folder that does not exist.
if(TARGET trilinos_kokkoscore AND Kokkos_INCLUDE_DIRS)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()

if(KokkosTools_KOKKOS_DEVICE AND NOT KokkosTools_KOKKOS_DEVICE IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "This build needs a Kokkos with the ${KokkosTools_KOKKOS_DEVICE} back end: "
    "set Kokkos_ROOT to one, in a fresh build folder. The tools alone need no Kokkos, and serve "
    "every back end: use the default preset.")
endif()

# kp_use_kokkos(<target>): for a program that launches kernels.
function(kp_use_kokkos target)
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  if("CUDA" IN_LIST Kokkos_DEVICES)
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "")  # nvcc's own output trips our warnings.
  endif()
endfunction()
