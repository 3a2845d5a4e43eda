add_library(kp_reader_command STATIC reader_command.cpp timer_files.cpp)
target_include_directories(kp_reader_command PUBLIC ..)
target_link_libraries(kp_reader_command PRIVATE kp_formats CLI11::CLI11)

foreach(program kp_reader kp_json_writer)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE kp_reader_command)
  kp_install(${program})
endforeach()
