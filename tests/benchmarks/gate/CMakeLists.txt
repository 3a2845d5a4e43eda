add_executable(kp_gate_workload workload.cpp)
kp_use_kokkos(kp_gate_workload)

add_executable(kp_gate main.cpp)
target_link_libraries(kp_gate PRIVATE kp_test_support kp_text nlohmann_json::nlohmann_json)
target_compile_definitions(kp_gate PRIVATE KP_GATE_WORKLOAD="$<TARGET_FILE:kp_gate_workload>")
target_compile_options(kp_gate PRIVATE -O0)
add_dependencies(kp_gate kp kp_gate_workload)
