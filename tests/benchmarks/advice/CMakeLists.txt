add_executable(kp_advice_programs programs.cpp)
kp_use_kokkos(kp_advice_programs)
target_include_directories(kp_advice_programs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
kp_use_mpi_if_found(kp_advice_programs)

add_executable(kp_advice main.cpp)
target_link_libraries(kp_advice PRIVATE kp_test_support kp_text nlohmann_json::nlohmann_json CLI11::CLI11)
target_compile_definitions(kp_advice PRIVATE
  KP_ADVICE_PROGRAMS="$<TARGET_FILE:kp_advice_programs>" KP_MPIRUN="${mpirun}")
target_compile_options(kp_advice PRIVATE -O0)
add_dependencies(kp_advice kp kp_profile kp_advice_programs)
