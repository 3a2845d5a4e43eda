include(GoogleTest)

# So that bin/ and lib/ hold only what is installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

# Where the tests find their own programs. Shells and `kp run` start programs too, so under an
# emulator each has a script to stand in for it.
set(kp_test_programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(kp_test_programs ${PROJECT_BINARY_DIR}/tests/emulated)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  foreach(name kp kp_reader kp_json_writer kp_example
      kp_awkward_app kp_every_event kp_hangs kp_mock_app kp_planted_faults kp_sample_page kp_scenarios
      kp_thread_exit_app kp_tuned_app)
    file(GENERATE OUTPUT ${kp_test_programs}/${name}
      CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:${name}>' \"$@\"\n"
      CONDITION $<TARGET_EXISTS:${name}> FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
endif()

# kp_add_test(<name> <source>...): one program of GoogleTest tests. LabelTests.cmake says how to label one.
function(kp_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kp_test_support kp_formats GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)  # Optimizing them takes longer than running them.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

  set(labelling ${CMAKE_CURRENT_BINARY_DIR}/${name}_labels.cmake)
  file(GENERATE OUTPUT ${labelling} CONTENT "include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/LabelTests.cmake]])
kp_label_tests(\"\${${name}_TESTS}\" [[${CMAKE_CURRENT_SOURCE_DIR}]] [[$<TARGET_PROPERTY:${name},SOURCES>]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${labelling})
endfunction()

add_subdirectory(support)
if(NOT KokkosTools_ENABLE_TESTS)
  add_subdirectory(fuzz)
  return()
endif()

include(node/KpNode.cmake)
include(KpConsumers.cmake)
if(TARGET Kokkos::kokkos)
  add_subdirectory(example)
  add_subdirectory(package)
endif()

add_subdirectory(common)
add_subdirectory(debugging)
add_subdirectory(profiling)

add_subdirectory(fuzz)
add_subdirectory(harmless)
add_subdirectory(upgrade)
add_subdirectory(scaling)
if(KokkosTools_ENABLE_BENCHMARKS AND NOT KokkosTools_SANITIZERS)
  add_subdirectory(benchmarks)
endif()
