# How a library becomes a Kokkos tool. Installed with the package, for tools outside this project.

# Lets the shared library `target` export only the symbols that match the given patterns. Kokkos
# opens tools globally, so any other could replace one of the application's.
function(kp_restrict_exports target)
  set(list_file "${CMAKE_CURRENT_BINARY_DIR}/${target}.exports")
  if(APPLE)
    list(TRANSFORM ARGN PREPEND "_" OUTPUT_VARIABLE patterns)
    list(JOIN patterns "\n" contents)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbols_list,${list_file}")
  else()
    set(contents "{ global: ${ARGN}; local: *; };")
    # The core keeps pointers into its tools until the process ends, so none may be unloaded.
    target_link_options(${target} PRIVATE "LINKER:--version-script=${list_file}" "LINKER:-z,nodelete")
  endif()
  file(GENERATE OUTPUT "${list_file}" CONTENT "${contents}\n")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${list_file}")
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# kp_add_tool(<target> <source>...): one of the sources holds a KP_DEFINE_TOOL.
function(kp_add_tool target)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE KokkosTools::kp_core)
  kp_restrict_exports(${target} "kokkosp_*")
endfunction()
