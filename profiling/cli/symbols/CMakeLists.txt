kp_single_threaded()

include(${PROJECT_SOURCE_DIR}/cmake/KpLibdw.cmake)

add_library(kp_symbols STATIC module_code.cpp readable_name.cpp resolve.cpp stored_lines.cpp)
target_include_directories(kp_symbols PUBLIC ../..)
target_link_libraries(kp_symbols PUBLIC kp_input_files PRIVATE nlohmann_json::nlohmann_json)

if(TARGET kp_vendor::libdw)
  target_sources(kp_symbols PRIVATE debug_info.cpp elf_file.cpp)
  target_compile_definitions(kp_symbols PUBLIC KP_LIBDW_FILE="${kp_libdw_file}")
  target_link_libraries(kp_symbols PRIVATE kp_vendor::libdw)
endif()

# The core starts this program when a message needs a source line at once.
add_executable(kp_resolve_stacks resolve_stacks.cpp)
target_link_libraries(kp_resolve_stacks PRIVATE kp_symbols)
set_target_properties(kp_resolve_stacks PROPERTIES OUTPUT_NAME resolve-stacks
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kp)
add_dependencies(kp_profile kp_resolve_stacks)  # For the message on a stall.
install(TARGETS kp_resolve_stacks DESTINATION ${CMAKE_INSTALL_LIBDIR}/kp)
