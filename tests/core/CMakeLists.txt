kp_add_test(kp_core_tests
  fences_test.cpp)
