add_library(kp_floor SHARED floor.cpp)
target_link_libraries(kp_floor PRIVATE kp_model)

# It must not link the core, whose loading it times.
add_executable(kp_overhead cases.cpp main.cpp workloads.cpp ${PROJECT_SOURCE_DIR}/common/base/system/system.cpp)
target_link_libraries(kp_overhead PRIVATE kp_test_support)
add_dependencies(kp_overhead kp_floor kp_kernel_timer kp_space_time_stack kp_profile
  kp_chrome_tracing kp_perfetto_connector kp_memory_events kp_memory_usage)
if(TARGET kp_stand_in_cupti)
  add_dependencies(kp_overhead kp_cuda_module kp_stand_in_cupti)
endif()

set(launcher "")
if(TARGET Kokkos::kokkos)
  add_executable(kp_empty_launches empty_launches.cpp)
  target_include_directories(kp_empty_launches PRIVATE ../..)
  kp_use_kokkos(kp_empty_launches)
  add_dependencies(kp_overhead kp_empty_launches)
  set(launcher "$<TARGET_FILE:kp_empty_launches>")
endif()
target_compile_definitions(kp_overhead PRIVATE KP_OVERHEAD="${kp_test_programs}/kp_overhead"
  KP_EMPTY_LAUNCHES="${launcher}" KP_KOKKOS_VERSION="${Kokkos_VERSION}")
