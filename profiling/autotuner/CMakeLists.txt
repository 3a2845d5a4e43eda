# What needs neither Kokkos nor files. The tests and the benchmark use it too.
add_library(kp_tuning_search STATIC race.cpp search.cpp tile_limits.cpp)
target_include_directories(kp_tuning_search PUBLIC .. ${PROJECT_SOURCE_DIR}/common/include)

add_library(kp_tuning_cache STATIC tuning_cache.cpp)
target_include_directories(kp_tuning_cache PUBLIC ..)
target_link_libraries(kp_tuning_cache PUBLIC kp_formats PRIVATE nlohmann_json::nlohmann_json)

kp_add_builtin_tool(kp_autotuner
  autotuner.cpp
  cache_file.cpp
  machine.cpp
  problem.cpp
  table.cpp
  tile_request.cpp
  tuner.cpp
  value_request.cpp
  variable.cpp)
target_link_libraries(kp_autotuner PRIVATE kp_tuning_cache kp_tuning_search Threads::Threads ${CMAKE_DL_LIBS})

# For kp/tuned.hpp, which needs no library of ours.
add_library(kp_tuned INTERFACE)
target_include_directories(kp_tuned INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(kp_tuned PROPERTIES EXPORT_NAME tuned)
add_library(KokkosTools::tuned ALIAS kp_tuned)
install(TARGETS kp_tuned EXPORT KokkosToolsTargets)
