add_library(kp_fuzz_targets STATIC format_targets.cpp output_checks.cpp patterns_target.cpp
  ${PROJECT_SOURCE_DIR}/profiling/kernel-filter/patterns.cpp)
target_link_libraries(kp_fuzz_targets
  PUBLIC kp_test_support kp_reports kp_tuning_cache nlohmann_json::nlohmann_json PRIVATE protozero::protozero)

# Without the option it cannot be linked, and is here only for the linter.
add_executable(kp_fuzzer EXCLUDE_FROM_ALL libfuzzer.cpp)
target_link_libraries(kp_fuzzer PRIVATE kp_fuzz_targets)

if(KokkosTools_ENABLE_FUZZING)
  target_link_options(kp_fuzzer PRIVATE -fsanitize=fuzzer)
  # Coverage of the mutator would be noise.
  target_compile_options(kp_fuzzer PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
else()
  target_compile_options(kp_fuzz_targets PRIVATE -O0)
  kp_add_test(kp_fuzz_tests findings_test.cpp replay_test.cpp)
  target_link_libraries(kp_fuzz_tests PRIVATE kp_fuzz_targets)
endif()
