add_executable(kp_awkward_app awkward_app.cpp)
target_link_libraries(kp_awkward_app PRIVATE kp_test_support)

kp_add_test(kp_harmless_tests harmless_test.cpp)
add_dependencies(kp_harmless_tests kp_awkward_app)

if(NOT KokkosTools_SANITIZERS AND NOT CMAKE_CROSSCOMPILING)
  add_executable(kp_static_app static_app.cpp)
  target_link_libraries(kp_static_app PRIVATE kp_test_support -static)
  target_compile_definitions(kp_harmless_tests PRIVATE KP_HAS_STATIC_APP)
  add_dependencies(kp_harmless_tests kp_static_app)
endif()
