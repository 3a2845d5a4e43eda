include(${PROJECT_SOURCE_DIR}/cmake/KpLibdw.cmake)

add_library(kp_symbols STATIC readable_name.cpp resolve.cpp stored_lines.cpp)
target_include_directories(kp_symbols PUBLIC ../..)
target_link_libraries(kp_symbols PUBLIC kp_input_files PRIVATE nlohmann_json::nlohmann_json)

if(TARGET kp_vendor::libdw)
  target_sources(kp_symbols PRIVATE debug_info.cpp elf_file.cpp module_code_libdw.cpp)
  target_link_libraries(kp_symbols PRIVATE kp_vendor::libdw)
else()
  target_sources(kp_symbols PRIVATE module_code_without_libdw.cpp)
endif()
