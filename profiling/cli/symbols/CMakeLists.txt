kp_single_threaded()

include(${PROJECT_SOURCE_DIR}/cmake/KpLibdw.cmake)

add_library(kp_symbols STATIC module_code.cpp readable_name.cpp resolve.cpp stored_lines.cpp)
target_include_directories(kp_symbols PUBLIC ../..)
target_link_libraries(kp_symbols PUBLIC kp_input_files PRIVATE nlohmann_json::nlohmann_json)

if(TARGET kp_vendor::libdw)
  target_sources(kp_symbols PRIVATE debug_info.cpp elf_file.cpp)
  target_compile_definitions(kp_symbols PRIVATE KP_HAS_LIBDW)
  target_link_libraries(kp_symbols PRIVATE kp_vendor::libdw)
endif()
