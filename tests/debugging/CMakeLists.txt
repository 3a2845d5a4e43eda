add_library(kp_stand_in_cuda SHARED stand_in_cuda.cpp)
set_target_properties(kp_stand_in_cuda PROPERTIES CXX_VISIBILITY_PRESET default)
target_include_directories(kp_stand_in_cuda PRIVATE ..)
target_compile_options(kp_stand_in_cuda PRIVATE -O0)

kp_add_test(kp_view_check_tests view_check_test.cpp)
target_link_libraries(kp_view_check_tests PRIVATE kp_stand_in_cuda)
add_dependencies(kp_view_check_tests kp_view_check)

if(TARGET Kokkos::kokkos)
  add_executable(kp_planted_faults planted_faults.cpp)
  kp_use_kokkos(kp_planted_faults)
  target_compile_options(kp_planted_faults PRIVATE -O1 -g)
  target_sources(kp_view_check_tests PRIVATE planted_faults_test.cpp)
  target_compile_definitions(kp_view_check_tests PRIVATE
    KP_PLANTED_FAULTS="${kp_test_programs}/kp_planted_faults" KP_HAS_LINES=$<TARGET_EXISTS:kp_vendor::libdw>)
  add_dependencies(kp_view_check_tests kp_planted_faults)
endif()

if(KokkosTools_ENABLE_BENCHMARKS AND NOT KokkosTools_SANITIZERS)
  add_executable(kp_check_speed check_speed.cpp)
  target_link_libraries(kp_check_speed PRIVATE kp_test_support)
  add_dependencies(kp_check_speed kp_view_check)
endif()
