add_library(kp_test_support STATIC mock_kokkos.cpp paths.cpp replay.cpp reports.cpp sandbox.cpp text.cpp)
target_include_directories(kp_test_support PUBLIC ..)
set(paths
  KP_BUILD_DIR="${PROJECT_BINARY_DIR}"
  "KP_IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING_EMULATOR}>"
  KP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  KP_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}")
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS "${paths}")
target_link_libraries(kp_test_support PUBLIC kp_model Threads::Threads ${CMAKE_DL_LIBS})

# These are `test_tool(name)`.
foreach(name a b)
  kp_add_tool(kp_state_probe_${name} state_probe.cpp)
  target_link_libraries(kp_state_probe_${name} PRIVATE kp_model)
  target_compile_definitions(kp_state_probe_${name} PRIVATE KP_PROBE_NAME="probe-${name}")

  add_library(kp_foreign_probe_${name} SHARED foreign_probe.cpp)
  target_link_libraries(kp_foreign_probe_${name} PRIVATE kp_model)
endforeach()

# Two libraries that each hold a copy of the mock Kokkos.
foreach(name a b)
  add_library(kp_plug_in_${name} SHARED plug_in.cpp)
  target_link_libraries(kp_plug_in_${name} PRIVATE kp_test_support)
endforeach()

add_library(kp_foreign_filter SHARED foreign_filter.cpp)
target_link_libraries(kp_foreign_filter PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kp_foreign_filter PROPERTIES OUTPUT_NAME kp_kernel_filter)

set_target_properties(kp_foreign_probe_a kp_foreign_probe_b kp_foreign_filter
  PROPERTIES CXX_VISIBILITY_PRESET default)
