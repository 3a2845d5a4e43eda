# Takes each library from third-party/, which only the source package has, or from the system, or
# else downloads a pinned commit of it.

include(FetchContent)

# kp_use_headers(<target> <include folder>): declares the target, if the folder exists.
function(kp_use_headers target folder)
  if(EXISTS "${folder}" AND NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE "${folder}")
  endif()
endfunction()

# kp_require_headers(<package> <version> <target> <repository> <commit>), for a header-only library.
# A download's own CMake code is not run, so it adds nothing to our build or our install.
macro(kp_require_headers package version target repository commit)
  kp_use_headers(${target} "${PROJECT_SOURCE_DIR}/third-party/${package}/include")
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "${package} ${version} or later is not installed: downloading it")
    FetchContent_Declare(kp_${package}
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit} GIT_SUBMODULES ""
      SOURCE_SUBDIR include)
    FetchContent_MakeAvailable(kp_${package})
    string(TOLOWER "kp_${package}" kp_download)
    kp_use_headers(${target} "${${kp_download}_SOURCE_DIR}/include")
  endif()
endmacro()

find_package(Threads REQUIRED)

kp_require_headers(fmt 9.1 fmt::fmt-header-only
  fmtlib/fmt e69e5f977d458f2650bb346dadf2ad30c5320281)  # 10.2.1
kp_require_headers(nlohmann_json 3.9 nlohmann_json::nlohmann_json
  nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03)  # 3.11.3
kp_require_headers(CLI11 2.1 CLI11::CLI11
  CLIUtils/CLI11 6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9)  # 2.4.2
kp_require_headers(tsl-robin-map 1.2 tsl::robin_map
  Tessil/robin-map bd14e6830a1474fed9d2d03f5c3b0683d818d540)  # 1.4.1

# kp_find_headers(<package> <target> <header>), for a library that installs no CMake target.
function(kp_find_headers package target header)
  find_path(${package}_INCLUDE_DIR ${header})
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/third-party/${package}" AND NOT CMAKE_DISABLE_FIND_PACKAGE_${package})
    kp_use_headers(${target} "${${package}_INCLUDE_DIR}")
  endif()
endfunction()

kp_find_headers(protozero protozero::protozero protozero/basic_pbf_builder.hpp)  # Since 1.7.
kp_require_headers(protozero 1.7 protozero::protozero
  mapbox/protozero f379578a3f7c8162aac0ac31c2696de09a5b5f93)  # 1.7.1
kp_find_headers(RapidJSON RapidJSON::RapidJSON rapidjson/schema.h)  # Since 1.1.
kp_require_headers(RapidJSON 1.1 RapidJSON::RapidJSON
  Tencent/rapidjson 24b5e7a8b27f42fa16b96fc70aade9106cf7102f)  # Its main branch: 1.1.0 is the last release.

if(KokkosTools_ENABLE_TESTS AND NOT TARGET GTest::gmock_main)
  find_package(GTest 1.11 CONFIG QUIET)
  if(NOT TARGET GTest::gmock_main)
    message(STATUS "GoogleTest 1.11 or later is not installed: downloading it")
    set(INSTALL_GTEST OFF)
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git
      GIT_TAG f8d7d77c06936315286eb55f8de22cd23c188571)  # 1.14.0
    FetchContent_MakeAvailable(googletest)
  endif()
endif()
