# The programs of others that tests run. Each variable is a path, or empty if the program is missing.

find_program(KP_PROTOC protoc)

set(protoc "")
if(KP_PROTOC)
  set(protoc "${KP_PROTOC}")
else()
  kp_consumer_is_missing("protoc (Debian: protobuf-compiler)")
endif()

set(speedscope "")
if(KP_NODE_MODULES)
  set(speedscope "${KP_NODE_MODULES}/speedscope")
endif()

find_program(KP_MPIRUN NAMES mpirun.openmpi orterun)
set(mpirun "")
if(KP_MPIRUN)
  set(mpirun "${KP_MPIRUN}")
elseif(KokkosTools_REQUIRE_ALL)
  message(FATAL_ERROR "The tests of kp run need Open MPI's mpirun (Debian: openmpi-bin)")
endif()

# kp_use_mpi_if_found(<target>): for a program of which only some cases need MPI. Without MPI it
# clears the caller's `mpirun`, so that those cases are left out.
function(kp_use_mpi_if_found target)
  if(TARGET kp_mpi_module)
    find_package(MPI QUIET REQUIRED COMPONENTS CXX)
    target_link_libraries(${target} PRIVATE MPI::MPI_CXX)
    target_compile_definitions(${target} PRIVATE KP_HAS_MPI)
  else()
    set(mpirun "" PARENT_SCOPE)
  endif()
endfunction()
