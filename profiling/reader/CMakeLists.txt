add_library(kp_input_files STATIC find_inputs.cpp input_file.cpp read_inputs.cpp)
target_include_directories(kp_input_files PUBLIC ..)
target_link_libraries(kp_input_files PUBLIC kp_formats)

add_library(kp_reader_command STATIC reader_command.cpp)
target_link_libraries(kp_reader_command PUBLIC kp_input_files PRIVATE CLI11::CLI11)

foreach(program kp_reader kp_json_writer)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE kp_reader_command)
  kp_install(${program})
endforeach()
