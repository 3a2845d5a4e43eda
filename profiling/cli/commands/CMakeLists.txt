add_executable(kp
  child_process.cpp
  console.cpp
  installed_tools.cpp
  kokkos_probe.cpp
  main.cpp
  read_commands.cpp
  read_summary.cpp
  resolve_command.cpp
  run_command.cpp
  run_conclusion.cpp
  run_folder.cpp)
target_link_libraries(kp
  PRIVATE kp_reports kp_symbols kp_input_files kp_core kp_build_id CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(kp PRIVATE
  KP_VERSION="${PROJECT_VERSION}"
  KP_LIBRARIES_FROM_PROGRAMS="${libraries}"
  KP_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}")
add_dependencies(kp kp_profile)
kp_install(kp)

# Optimizing the option parser would take longer than compiling all the rest.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(kp_reader_command STATIC reader_command.cpp)
target_link_libraries(kp_reader_command PUBLIC kp_input_files PRIVATE CLI11::CLI11)

foreach(program kp_reader kp_json_writer)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE kp_reader_command)
  kp_install(${program})
endforeach()
