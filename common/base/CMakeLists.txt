# Functions with no state, of which each tool and program links its own copy.
add_library(kp_text STATIC
  text/escape.cpp
  text/format.cpp
  text/name_pattern.cpp
  text/strings.cpp
  text/units.cpp)
target_include_directories(kp_text PUBLIC .. ../include)
target_link_libraries(kp_text PRIVATE nlohmann_json::nlohmann_json)
# Only one source compiles fmt's own code: text/format.hpp says why.
target_include_directories(kp_text SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(text/format.cpp PROPERTIES
  COMPILE_DEFINITIONS FMT_HEADER_ONLY=1 SKIP_UNITY_BUILD_INCLUSION ON)

# Messages, settings and output files have state that all tools share, so they live in the core.
target_sources(kp_core PRIVATE
  system/thread_sampler.cpp
  system/thread_usage.cpp
  output.cpp
  output_files.cpp
  process_state.cpp
  rank.cpp
  run_mark.cpp
  settings.cpp
  stack_places.cpp
  vendor_library.cpp
  system/file_io.cpp
  system/guarded_call.cpp
  system/helper_program.cpp
  system/host_resources.cpp
  system/interrupted_code.cpp
  system/system.cpp
  system/system_threads.cpp
  system/loaded_code.cpp)

add_library(kp_locks STATIC reentrant_mutex.cpp)
target_link_libraries(kp_locks PUBLIC kp_text Threads::Threads)
