# One library plays every vendor, so that a test sees the order of calls between two of them.
add_library(kp_vendor_stand_in SHARED stand_in.cpp)
target_link_libraries(kp_vendor_stand_in PRIVATE kp_model ${CMAKE_DL_LIBS})

add_executable(kp_every_event every_event_main.cpp)
target_link_libraries(kp_every_event PRIVATE kp_test_support)

kp_add_test(kp_connector_tests random_ranges_test.cpp ranges_test.cpp)
add_dependencies(kp_connector_tests kp_vendor_stand_in kp_every_event kp_roctx_connector
  kp_kernel_logger kp_foreign_probe_a)

if(TARGET kp_nvtx_connector)
  target_sources(kp_vendor_stand_in PRIVATE nvtx_injection.cpp)
  target_link_libraries(kp_vendor_stand_in PRIVATE kp_vendor::nvtx)
  target_compile_definitions(kp_connector_tests PRIVATE KP_HAS_NVTX)
  add_dependencies(kp_connector_tests kp_nvtx_connector kp_nvtx_focused_connector)
endif()

if(TARGET kp_vtune_connector)
  target_sources(kp_vendor_stand_in PRIVATE itt_collector.cpp)
  target_link_libraries(kp_vendor_stand_in PRIVATE kp_vendor::itt)
  target_compile_definitions(kp_connector_tests PRIVATE KP_HAS_VTUNE)
  add_dependencies(kp_connector_tests kp_vtune_connector kp_vtune_focused_connector)
endif()

if(TARGET kp_nvtx_connector OR TARGET kp_vtune_connector)
  target_sources(kp_connector_tests PRIVATE domains_test.cpp)
endif()

if(TARGET kp_papi_connector)
  target_sources(kp_connector_tests PRIVATE papi_test.cpp)
  target_link_libraries(kp_connector_tests PRIVATE kp_vendor::papi nlohmann_json::nlohmann_json)
  add_dependencies(kp_connector_tests kp_papi_connector)
endif()

if(TARGET kp_systemtap_connector)
  target_sources(kp_connector_tests PRIVATE systemtap_test.cpp)
  add_dependencies(kp_connector_tests kp_systemtap_connector)
endif()
