# A project outside this one, as a user of upstream's package would write it.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

if(NOT TARGET KokkosTools::kokkostools)
  find_package(KokkosTools REQUIRED)
endif()

foreach(name kp_kernel_timer kp_kernel_timer_json kp_space_time_stack kp_memory_events
    kp_memory_usage kp_hwm kp_kernel_logger kp_kernel_filter kp_kokkos_sampler
    kp_reader kp_json_writer kp_kernel_shared tuned)
  if(NOT TARGET KokkosTools::${name})
    message(FATAL_ERROR "KokkosTools::${name} is missing")
  endif()
endforeach()

add_executable(newer_kokkos_app newer_kokkos_app.cpp)
target_include_directories(newer_kokkos_app PRIVATE newer-kokkos)
target_link_libraries(newer_kokkos_app PRIVATE KokkosTools::kokkostools)
set_target_properties(newer_kokkos_app PROPERTIES CXX_STANDARD 14)
