# The core, the built-in tools, the modules and kp share C++ objects whose layout may change with any
# edit. People copy single libraries, so each holds an id of its build, and checks it against the core's.
#
# Included, this declares the object library kp_build_id. As a script, it writes that library's source.

if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE sources "${FOLDER}/*.hpp" "${FOLDER}/*.cpp")
  set(hashes "${TOOLCHAIN}")
  foreach(source IN LISTS sources)
    file(SHA256 "${source}" hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 id "${hashes}")
  file(WRITE "${OUTPUT}" "#include \"core/setup/build_id.hpp\"\nconst char* const kp_build_id = \"${id}\";\n")
  return()
endif()

file(GLOB_RECURSE shared_sources CONFIGURE_DEPENDS *.hpp *.cpp)
string(SHA256 toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS}")
add_custom_command(OUTPUT build_id.cpp DEPENDS ${shared_sources} ${CMAKE_CURRENT_LIST_FILE}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DTOOLCHAIN=${toolchain}
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp -P ${CMAKE_CURRENT_LIST_FILE}
  VERBATIM)
add_library(kp_build_id OBJECT ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
target_include_directories(kp_build_id PRIVATE . include)
set_target_properties(kp_build_id PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
