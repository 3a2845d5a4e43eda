add_library(kokkostools SHARED linked_tools.cpp)
target_include_directories(kokkostools INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${CMAKE_CURRENT_BINARY_DIR};${PROJECT_SOURCE_DIR}/common/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(kokkostools PRIVATE kp_core kp_build_id)
kp_restrict_exports(kokkostools "_ZN2kp15linked_callback*")
kp_install(kokkostools)

# Each tool is compiled once more, without its exports. A selector has no use alone, and the
# autotuner none without its exports. The sanitizers check the same code in the tools' own libraries.
kp_without_sanitizers()
get_property(tools GLOBAL PROPERTY KP_TOOLS)
list(REMOVE_ITEM tools kp_kernel_filter kp_kokkos_sampler kp_autotuner)
foreach(tool IN LISTS tools)
  get_target_property(folder ${tool} SOURCE_DIR)
  get_target_property(sources ${tool} SOURCES)
  get_target_property(libraries ${tool} LINK_LIBRARIES)
  add_library(${tool}_linked OBJECT)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    target_sources(${tool}_linked PRIVATE ${source})
  endforeach()
  target_include_directories(${tool}_linked PRIVATE $<TARGET_PROPERTY:${tool},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${tool}_linked PRIVATE $<TARGET_PROPERTY:${tool},COMPILE_DEFINITIONS>)
  target_compile_options(${tool}_linked PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/link_tool.hpp)
  target_link_libraries(${tool}_linked PRIVATE ${libraries})
  set_target_properties(${tool}_linked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Linted once is enough.
  target_link_libraries(kokkostools PRIVATE ${tool}_linked)
endforeach()

foreach(vendor nvtx roctx systemtap vtune)
  if(TARGET kp_${vendor}_connector)
    string(TOUPPER ${vendor} name)
    set(KOKKOSTOOLS_HAS_${name} ON)
  endif()
endforeach()
set(USE_MPI ${KokkosTools_ENABLE_MPI})
configure_file(kp_config.hpp.in kp_config.hpp)
install(FILES kp_all.hpp ${CMAKE_CURRENT_BINARY_DIR}/kp_config.hpp TYPE INCLUDE)
