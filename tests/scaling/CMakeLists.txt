# Valgrind runs neither under a sanitizer nor under an emulator, and the heap counter needs glibc.
if(KokkosTools_SANITIZERS OR CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()
find_program(KP_VALGRIND valgrind)
if(NOT KP_VALGRIND)
  kp_consumer_is_missing("valgrind")
  return()
endif()

add_executable(kp_scaling_job job.cpp)
target_link_libraries(kp_scaling_job PRIVATE kp_test_support)
add_library(kp_heap_counter SHARED heap_counter.cpp)
add_library(kp_idle_roctx SHARED idle_roctx.cpp)
set_target_properties(kp_heap_counter kp_idle_roctx PROPERTIES CXX_VISIBILITY_PRESET default)

kp_add_test(kp_scaling_tests commands_test.cpp growth.cpp tools_test.cpp)
target_compile_definitions(kp_scaling_tests PRIVATE
  KP_SCALING_JOB="${kp_test_programs}/kp_scaling_job" KP_VALGRIND="${KP_VALGRIND}")
get_property(tools GLOBAL PROPERTY KP_TOOLS)
add_dependencies(kp_scaling_tests kp_scaling_job kp_heap_counter kp_idle_roctx
  kp kp_reader kp_json_writer ${tools})
