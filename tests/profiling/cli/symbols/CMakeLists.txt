kp_add_test(kp_symbols_tests naming_test.cpp site_ledger_test.cpp)
target_link_libraries(kp_symbols_tests PRIVATE kp_symbols kp_analysis kp_record kp_core nlohmann_json::nlohmann_json)

if(NOT TARGET Kokkos::kokkos OR NOT TARGET kp_vendor::libdw OR CMAKE_CROSSCOMPILING)
  return()
endif()

# One has Kokkos and the wrappers inlined, and the least debug information. The other has neither.
foreach(name optimized unoptimized)
  add_executable(kp_planted_${name} planted_places.cpp)
  kp_use_kokkos(kp_planted_${name})
  target_link_libraries(kp_planted_${name} PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(kp_planted_${name} PRIVATE LINKER:--build-id)
  set_target_properties(kp_planted_${name} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
target_compile_options(kp_planted_optimized PRIVATE -O2 -g1)
target_compile_options(kp_planted_unoptimized PRIVATE -O0 -g)

foreach(name first second)
  add_library(kp_planted_${name} MODULE planted_library.cpp)
  target_compile_options(kp_planted_${name} PRIVATE -O0 -g)
  target_link_options(kp_planted_${name} PRIVATE LINKER:--build-id=none)
endforeach()
target_compile_definitions(kp_planted_first PRIVATE KP_IS_FIRST)

target_sources(kp_symbols_tests PRIVATE source_lines_test.cpp)
target_compile_definitions(kp_symbols_tests PRIVATE KP_OBJCOPY="${CMAKE_OBJCOPY}")
add_dependencies(kp_symbols_tests kp kp_planted_optimized kp_planted_unoptimized kp_planted_first kp_planted_second)
