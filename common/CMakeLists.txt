include(../cmake/KpBuildId.cmake)

# The one library with state, which all tools of a process share. base/ and core/ give it its sources.
add_library(kp_core SHARED)
target_include_directories(kp_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kp_core PUBLIC cxx_std_17)
target_link_libraries(kp_core PRIVATE kp_record kp_formats kp_build_id ${CMAKE_DL_LIBS})
target_compile_options(kp_core PRIVATE "$<$<PLATFORM_ID:Linux>:-fno-semantic-interposition;-fno-plt>")
# Mangled names in namespace kp: functions, const members, type information, and the thunks of
# second bases.
kp_restrict_exports(kp_core "_ZN2kp*" "_ZNK2kp*" "_ZT?N2kp*" "_ZThn*_N2kp*")
kp_install(kp_core)

# Each folder may use only those before it. .ci/check-layers checks the includes against this list.
foreach(layer base kokkos model formats record core sources tool-support)
  add_subdirectory(${layer})
endforeach()

# Upstream's package has this target, and projects may name it.
add_library(kp_kernel_shared INTERFACE)
target_link_libraries(kp_kernel_shared INTERFACE kp_core)
add_library(KokkosTools::kp_kernel_shared ALIAS kp_kernel_shared)
install(TARGETS kp_kernel_shared EXPORT KokkosToolsTargets)
