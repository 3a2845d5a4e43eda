# The traces are read by programs that are not ours: protoc, and speedscope's importer on Node.js.

# kp_consumer_is_missing(<what>): its tests are skipped, unless no part may be left out.
function(kp_consumer_is_missing what)
  if(KokkosTools_REQUIRE_ALL)
    message(FATAL_ERROR "The timeline tests need ${what}")
  endif()
  message(STATUS "Some timeline tests will be skipped: they need ${what}")
endfunction()

# Installs the pinned speedscope in the build folder, and sets `result` to its path, or to "".
function(kp_install_speedscope result)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/speedscope")
  configure_file(speedscope/package.json "${folder}/package.json" COPYONLY)
  configure_file(speedscope/package-lock.json "${folder}/package-lock.json" COPYONLY)
  set(${result} "" PARENT_SCOPE)
  if("${folder}/package-lock.json" IS_NEWER_THAN "${folder}/installed")
    execute_process(COMMAND "${KP_NPM}" ci --omit=dev --ignore-scripts --no-audit --no-fund
      WORKING_DIRECTORY "${folder}" TIMEOUT 120
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(NOT status EQUAL 0)
      kp_consumer_is_missing("speedscope, which npm could not install (${status}):\n${errors}")
      return()
    endif()
    file(TOUCH "${folder}/installed")
  endif()
  set(${result} "${folder}/node_modules/speedscope" PARENT_SCOPE)
endfunction()

find_program(KP_PROTOC protoc)
find_program(KP_NODE node)
find_program(KP_NPM npm)

set(protoc "")
if(KP_PROTOC)
  set(protoc "${KP_PROTOC}")
else()
  kp_consumer_is_missing("protoc (Debian: protobuf-compiler)")
endif()

set(speedscope "")
if(KP_NODE AND KP_NPM)
  kp_install_speedscope(speedscope)
else()
  kp_consumer_is_missing("node and npm (Debian: nodejs, npm)")
endif()

kp_add_test(kp_timeline_tests consumers.cpp timelines_test.cpp)
target_link_libraries(kp_timeline_tests PRIVATE kp_core nlohmann_json::nlohmann_json)
target_compile_definitions(kp_timeline_tests PRIVATE
  KP_PROTOC="${protoc}" KP_NODE="${KP_NODE}" KP_SPEEDSCOPE="${speedscope}")
add_dependencies(kp_timeline_tests kp_chrome_tracing kp_perfetto_connector kp_kernel_timer_json)
