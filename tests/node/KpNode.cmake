# The npm packages of all tests and linters. Every build folder shares one copy, in build-node/.
# Sets KP_NODE to the program, and KP_NODE_MODULES to the packages' folder, or to "" without them.

# kp_consumer_is_missing(<what>): its tests are skipped, unless no part may be left out.
function(kp_consumer_is_missing what)
  if(KokkosTools_REQUIRE_ALL)
    message(FATAL_ERROR "The tests need ${what}")
  endif()
  message(STATUS "Some tests will be skipped: they need ${what}")
endfunction()

function(kp_install_node_modules result)
  set(folder "${PROJECT_SOURCE_DIR}/build-node")
  file(LOCK "${folder}" DIRECTORY GUARD FUNCTION)
  foreach(name package.json package-lock.json)
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}" "${folder}/${name}" COPYONLY)
  endforeach()
  if("${folder}/package-lock.json" IS_NEWER_THAN "${folder}/node_modules/.installed")
    execute_process(COMMAND "${KP_NPM}" ci --include=dev --ignore-scripts --no-audit --no-fund
      WORKING_DIRECTORY "${folder}" TIMEOUT 300
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(NOT status EQUAL 0)
      kp_consumer_is_missing("packages that npm could not install (${status}):\n${errors}")
      return()
    endif()
    file(TOUCH "${folder}/node_modules/.installed")
  endif()
  set(${result} "${folder}/node_modules" PARENT_SCOPE)
endfunction()

find_program(KP_NODE node)
find_program(KP_NPM npm)
set(KP_NODE_MODULES "")
if(KP_NODE AND KP_NPM)
  kp_install_node_modules(KP_NODE_MODULES)
else()
  kp_consumer_is_missing("node and npm (Debian: nodejs, npm)")
endif()
