# The outside projects are built here too, as under `add_subdirectory`, and so get linted.
add_subdirectory(consumer)
add_subdirectory(${PROJECT_SOURCE_DIR}/example/own-tool own-tool)

kp_add_test(kp_package_tests package_test.cpp upstream_paths_test.cpp)
target_compile_definitions(kp_package_tests PRIVATE
  KP_BUILD_DIR="${PROJECT_BINARY_DIR}"
  KP_CMAKE="${CMAKE_COMMAND}"
  KP_COMPILER="${CMAKE_CXX_COMPILER}"
  KP_FLAGS="${CMAKE_CXX_FLAGS} ${kp_sanitize}"
  KP_OWN_TOOL="$<TARGET_FILE:slowest_launch>")
