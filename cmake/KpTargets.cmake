# How this project declares and installs its own libraries and programs.

include(${CMAKE_CURRENT_LIST_DIR}/KpTool.cmake)

# Installs `target`, as KokkosTools::<target>. It looks for the core beside itself, so that the
# tree can be moved, and then where it was installed, so that it can be copied or linked alone.
function(kp_install target)
  if(APPLE)
    set(origin "@loader_path")
  else()
    set(origin "$ORIGIN")
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set(origin "${origin}/${libraries}")
    add_executable(KokkosTools::${target} ALIAS ${target})
  else()
    add_library(KokkosTools::${target} ALIAS ${target})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "${origin}")
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${origin}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS ${target} EXPORT KokkosToolsTargets)
endfunction()

# Gives the library `target` another file name too, as a link.
function(kp_add_library_link target name)
  set(link "${name}${CMAKE_SHARED_LIBRARY_SUFFIX}")
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}> $<TARGET_FILE_DIR:${target}>/${link})
  set_property(TARGET ${target} APPEND PROPERTY KP_LINK_NAMES ${link})
  install(FILES $<TARGET_FILE_DIR:${target}>/${link} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# kp_add_builtin_tool(<target> <source>...): a tool that may use the project's internal headers.
function(kp_add_builtin_tool target)
  kp_add_tool(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE kp_formats kp_tool_support kp_build_id)
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-plt>)  # One jump less for each event.
  kp_install(${target})
  kp_add_library_link(${target} ${target})  # The name that upstream's Makefiles give.
  set_property(GLOBAL APPEND PROPERTY KP_TOOLS ${target})
  kp_note_part(${target} BUILT "")
endfunction()

# kp_add_module(<name> <function> <source>...): the target kp_<name>_module, which the core opens as
# kp/<name>.so beside itself when it applies. It exports that one function, and the id of its build.
function(kp_add_module name function)
  set(target kp_${name}_module)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE kp_model kp_build_id)
  kp_restrict_exports(${target} ${function} kp_build_id)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .so
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kp)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/kp)
endfunction()
