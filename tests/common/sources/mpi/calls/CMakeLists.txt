if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  return()
endif()

include_directories(${PROJECT_SOURCE_DIR}/common/include)

# Awkward ways to link and load, on a stand-in for MPI. Each library is a `test_tool(name)`.
add_library(kp_fake_mpi SHARED fake_mpi.cpp)
add_library(kp_fake_pmpi_tool SHARED fake_pmpi_tool.cpp)
target_link_libraries(kp_fake_pmpi_tool PRIVATE kp_fake_mpi)
target_link_options(kp_fake_pmpi_tool PRIVATE LINKER:--hash-style=sysv)
foreach(name lazy bound with_tool)
  add_library(kp_fake_mpi_user_${name} SHARED fake_mpi_user.cpp)
  list(APPEND programs kp_fake_mpi_user_${name})
endforeach()
target_link_libraries(kp_fake_mpi_user_lazy PRIVATE kp_fake_mpi)
target_link_options(kp_fake_mpi_user_lazy PRIVATE LINKER:-z,lazy)
target_link_libraries(kp_fake_mpi_user_bound PRIVATE kp_fake_mpi)
target_compile_definitions(kp_fake_mpi_user_bound PRIVATE KP_TAKES_ADDRESS)
target_link_options(kp_fake_mpi_user_bound PRIVATE LINKER:-z,now,-z,relro)
target_link_libraries(kp_fake_mpi_user_with_tool PRIVATE kp_fake_pmpi_tool kp_fake_mpi)
set_target_properties(kp_fake_mpi_user_lazy kp_fake_mpi_user_with_tool PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Real programs, which each MPI's own compilers build into tests/<mpi>/.
add_library(kp_kokkos_from_c SHARED kokkos_from_c.cpp)
target_link_libraries(kp_kokkos_from_c PRIVATE kp_test_support)

# build_with_mpi(<output> <compiler> <source or option>...)
function(build_with_mpi output compiler)
  set(output ${PROJECT_BINARY_DIR}/tests/${mpi}/${output})
  add_custom_command(OUTPUT ${output}
    COMMAND ${KP_${compiler}_${mpi}} -o ${output} ${ARGN} ${kp_sanitize}
    DEPENDS planted_app.c exchange.c exchange.f90 counting_tool.c kp_kokkos_from_c
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  set(outputs ${outputs} ${output} PARENT_SCOPE)
endfunction()

set(kokkos $<TARGET_FILE:kp_kokkos_from_c> -Wl,-rpath,$<TARGET_FILE_DIR:kp_kokkos_from_c> -ldl)
set(outputs "")
set(launchers "")
foreach(mpi openmpi mpich)
  foreach(program mpicc mpicxx mpifort mpirun)
    find_program(KP_${program}_${mpi} ${program}.${mpi})
  endforeach()
  if(CMAKE_CROSSCOMPILING OR NOT (KP_mpicc_${mpi} AND KP_mpicxx_${mpi} AND KP_mpifort_${mpi} AND KP_mpirun_${mpi}))
    kp_consumer_is_missing("${mpi} with its compilers (Debian: lib${mpi}-dev)")
    list(APPEND launchers KP_MPIRUN_${mpi}="")
    continue()
  endif()
  list(APPEND launchers KP_MPIRUN_${mpi}="${KP_mpirun_${mpi}}")
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${mpi})
  build_with_mpi(lazy mpicc planted_app.c exchange.c -Wl,-z,lazy ${kokkos})
  build_with_mpi(no-plt mpicxx -x c++ planted_app.c exchange.c -x none -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    -fno-plt -Wl,-z,now,-z,relro ${kokkos})
  build_with_mpi(no-pie mpicc planted_app.c exchange.c -fno-pic -no-pie -Wl,-z,lazy ${kokkos})
  build_with_mpi(with-tool mpicc planted_app.c exchange.c counting_tool.c ${kokkos})
  build_with_mpi(counting-tool.so mpicc counting_tool.c -shared -fPIC)
  build_with_mpi(c.so mpicc exchange.c -shared -fPIC)
  build_with_mpi(fortran.so mpifort exchange.f90 -shared -fPIC)
endforeach()
add_custom_target(kp_planted_mpi_apps DEPENDS ${outputs})

add_executable(kp_static_mpi_app fake_mpi.cpp static_mpi_app.cpp)
target_link_libraries(kp_static_mpi_app PRIVATE kp_test_support)

kp_add_test(kp_mpi_call_tests fake_mpi_test.cpp real_mpi_test.cpp)
target_link_libraries(kp_mpi_call_tests PRIVATE kp_mpi_interception nlohmann_json::nlohmann_json)
target_compile_definitions(kp_mpi_call_tests PRIVATE ${launchers})
add_dependencies(kp_mpi_call_tests
  ${programs} kp kp_chrome_tracing kp_kernel_timer kp_planted_mpi_apps kp_profile kp_static_mpi_app)
if(TARGET kp_mpi_module)
  add_dependencies(kp_mpi_call_tests kp_mpi_module)
endif()
