if(NOT TARGET kp_cuda_module)
  return()
endif()

add_library(kp_stand_in_cupti SHARED stand_in_counters.cpp stand_in_cupti.cpp)
target_include_directories(kp_stand_in_cupti PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kp_stand_in_cupti PRIVATE kp_vendor::cupti Threads::Threads)
set_target_properties(kp_stand_in_cupti PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(kp_stand_in_driver SHARED stand_in_driver.cpp)
target_link_libraries(kp_stand_in_driver PRIVATE kp_vendor::cupti)
target_link_options(kp_stand_in_driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(kp_stand_in_driver PROPERTIES CXX_VISIBILITY_PRESET default NO_SONAME ON)

add_library(kp_stand_in_nvml SHARED ../energy/stand_in_nvml.cpp)
set_target_properties(kp_stand_in_nvml PROPERTIES CXX_VISIBILITY_PRESET default)

kp_add_test(kp_device_tests
  ../energy/energy_test.cpp counters_test.cpp device_outputs_test.cpp device_times_test.cpp
  launch_facts_test.cpp light_test.cpp timing_choice_test.cpp)
target_link_libraries(kp_device_tests PRIVATE nlohmann_json::nlohmann_json kp_vendor::cupti)

# Apart, since it looks into the core, and the others must be free to load a copy of that.
kp_add_test(kp_backlog_tests backlog_test.cpp)
target_link_libraries(kp_backlog_tests PRIVATE kp_core)
