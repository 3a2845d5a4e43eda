# The tools that pass events on to other profilers, each built if its vendor's headers are found.
# Included from profiling/.

foreach(name PAPI SYSTEMTAP)
  set(KokkosTools_ENABLE_${name} AUTO CACHE STRING
    "Build the ${name} connector: ON (its header must be found), OFF or AUTO")
  set_property(CACHE KokkosTools_ENABLE_${name} PROPERTY STRINGS AUTO ON OFF)
endforeach()

# kp_add_connector(<name> [VENDOR <vendor> WITHOUT <remark>] [OPTION <variable>]) declares
# kp_<name>_connector, or notes why it is left out.
function(kp_add_connector name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VENDOR;WITHOUT;OPTION" "")
  set(target kp_${name}_connector)
  set(wish AUTO)
  if(arg_OPTION)
    string(TOUPPER "${${arg_OPTION}}" wish)
  endif()

  if(NOT wish)
    kp_note_part(${target} DISABLED "${arg_OPTION} is off")
    return()
  elseif(arg_VENDOR AND NOT TARGET kp_vendor::${arg_VENDOR})
    if(NOT wish STREQUAL "AUTO")
      message(FATAL_ERROR "${target} cannot be built, and ${arg_OPTION} is on: ${arg_WITHOUT}")
    endif()
    kp_note_part(${target} MISSING "${arg_WITHOUT}")
    return()
  endif()

  string(REPLACE "_" "-" folder ${name}_connector)
  kp_add_builtin_tool(${target} ${folder}/${name}_connector.cpp)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  set(remark "needs no headers")
  if(arg_VENDOR)
    target_link_libraries(${target} PRIVATE kp_vendor::${arg_VENDOR})
    get_target_property(headers kp_vendor::${arg_VENDOR} INTERFACE_INCLUDE_DIRECTORIES)
    set(remark "with ${headers}")
  endif()
  kp_note_part(${target} BUILT "${remark}")
endfunction()

foreach(name nvtx nvtx_focused)
  kp_add_connector(${name} VENDOR nvtx WITHOUT "no nvtx3/nvToolsExt.h (set CUDAToolkit_ROOT)")
  if(TARGET kp_${name}_connector)
    string(REPLACE nvtx nvprof old_name kp_${name}_connector)  # Upstream's earlier name for it.
    kp_add_library_link(kp_${name}_connector ${old_name})
    kp_add_library_link(kp_${name}_connector lib${old_name})
  endif()
endforeach()
kp_add_connector(roctx)
kp_add_connector(papi VENDOR papi OPTION KokkosTools_ENABLE_PAPI
  WITHOUT "no papi.h of version 6 or later (install libpapi-dev, or set PAPI_ROOT)")
kp_add_connector(systemtap VENDOR sdt OPTION KokkosTools_ENABLE_SYSTEMTAP
  WITHOUT "no sys/sdt.h from SystemTap (install systemtap-sdt-dev)")
foreach(name vtune vtune_focused)
  kp_add_connector(${name} VENDOR itt WITHOUT "no ittnotify.h with libittnotify.a (set VTune_ROOT)")
endforeach()
