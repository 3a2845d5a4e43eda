# The profile's timing of MPI calls, which needs no MPI to build or to load.
add_library(kp_mpi_interception STATIC call_wrappers.cpp interception.cpp timed_functions.cpp)
target_link_libraries(kp_mpi_interception PRIVATE kp_interception)
target_compile_options(kp_mpi_interception PRIVATE $<$<PLATFORM_ID:Linux>:-fno-plt>)

# The one library that calls MPI, and the header that tells the core which MPI it is for.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(MPI_DETERMINE_LIBRARY_VERSION ON)  # This runs a program.
endif()
find_package(MPI 3.0 QUIET COMPONENTS CXX)

# The MPI's vendor and major version, such as "Open MPI v4". Within those, the binary interface holds.
set(built_for "")
if(MPI_FOUND)
  string(REGEX MATCH "^[^0-9]*[0-9]+" built_for "${MPI_CXX_LIBRARY_VERSION_STRING}")
endif()
file(CONFIGURE OUTPUT include/mpi_build.hpp @ONLY CONTENT [[
#pragma once

#define KP_MPI_BUILT_FOR R"kp(@built_for@)kp"
]])
target_include_directories(kp_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)

if(NOT built_for)
  if(MPI_FOUND)
    set(cause "MPI's version is unknown (set MPI_CXX_LIBRARY_VERSION_STRING)")
  else()
    set(cause "no MPI 3 (install libopenmpi-dev, or set MPI_HOME)")
  endif()
  if(KokkosTools_ENABLE_MPI)
    message(FATAL_ERROR "KokkosTools_ENABLE_MPI is on, but: ${cause}")
  elseif(CMAKE_DISABLE_FIND_PACKAGE_MPI)
    kp_note_part(MPI DISABLED "CMAKE_DISABLE_FIND_PACKAGE_MPI is on")
  else()
    kp_note_part(MPI MISSING "${cause}")
  endif()
  return()
endif()

# It is not linked to MPI: it uses the application's, and so can never load a second one.
kp_add_module(mpi kp_link_ranks mpi_link.cpp)
target_include_directories(kp_mpi_module SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(kp_mpi_module PRIVATE ${MPI_CXX_COMPILE_DEFINITIONS}
  OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)  # The C++ bindings would need a library of their own.
target_link_options(kp_mpi_module PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
string(REGEX REPLACE "[ \t]+" " " built_for "${built_for}")
kp_note_part(MPI BUILT "for ${built_for}")
