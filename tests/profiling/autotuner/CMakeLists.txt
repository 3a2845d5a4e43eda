kp_add_test(kp_autotuner_tests cache_test.cpp protocol_test.cpp search_test.cpp
  settled_tiles_test.cpp)
target_link_libraries(kp_autotuner_tests PRIVATE kp_tuning_cache kp_tuning_search)
add_dependencies(kp_autotuner_tests kp_autotuner)

if(NOT TARGET Kokkos::kokkos)
  return()
endif()

# It links nothing of ours, and is as old a C++ as its Kokkos allows.
add_executable(kp_tuned_app tuned_app.cpp)
kp_use_kokkos(kp_tuned_app)
target_link_libraries(kp_tuned_app PRIVATE KokkosTools::tuned)
target_compile_options(kp_tuned_app PRIVATE -O0)
set_target_properties(kp_tuned_app PROPERTIES CXX_STANDARD 14)

math(EXPR version "${Kokkos_VERSION_MAJOR} * 100 + ${Kokkos_VERSION_MINOR}")
target_sources(kp_autotuner_tests PRIVATE real_kokkos_test.cpp)
target_compile_definitions(kp_autotuner_tests PRIVATE KP_KOKKOS_VERSION=${version})
if("TUNING" IN_LIST Kokkos_OPTIONS)
  target_compile_definitions(kp_autotuner_tests PRIVATE KP_KOKKOS_HAS_TUNING)
endif()
add_dependencies(kp_autotuner_tests kp_tuned_app kp)
