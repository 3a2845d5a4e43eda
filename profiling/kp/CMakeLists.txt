# Apart from kp_model and kp_formats, since no tool needs them.
set(reports
  model/comparison.cpp
  formats/csv.cpp
  formats/diff_text.cpp
  formats/folded.cpp
  formats/report_devices.cpp
  formats/report_json.cpp
  formats/report_text.cpp
  formats/report_tree.cpp
  formats/speedscope.cpp
  formats/text_page.cpp)
list(TRANSFORM reports PREPEND ${PROJECT_SOURCE_DIR}/common/)
add_library(kp_reports STATIC ${reports})
target_link_libraries(kp_reports PUBLIC kp_formats PRIVATE nlohmann_json::nlohmann_json)

add_executable(kp
  child_process.cpp
  console.cpp
  installed_tools.cpp
  kokkos_probe.cpp
  launch.cpp
  main.cpp
  read_commands.cpp
  read_summary.cpp
  run_command.cpp
  run_folder.cpp
  split_runs.cpp
  tools_command.cpp)
target_link_libraries(kp
  PRIVATE kp_reports kp_html_report kp_input_files kp_core CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(kp PRIVATE
  KP_VERSION="${PROJECT_VERSION}"
  KP_LIBRARIES_FROM_PROGRAMS="${libraries}"
  KP_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}")
add_dependencies(kp kp_profile)
kp_install(kp)

# Optimizing the option parser would take longer than compiling all the rest.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
