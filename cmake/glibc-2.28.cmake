# A toolchain file, for binaries that run on RHEL 8 and any later Linux. A binary needs the versions
# of glibc and libstdc++ that it was linked to, so this takes GCC 8 and glibc 2.28 from conda-forge.

if(CMAKE_CXX_COMPILER OR DEFINED ENV{CXX})
  return()
endif()

execute_process(COMMAND bash -c "source cmake/setup.sh && install_gcc8"
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/.. RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(WARNING "GCC 8 could not be installed, so the system's compiler is used. "
    "The binaries will not run on a system that is older than this one.")
  return()
endif()

get_filename_component(CMAKE_CXX_COMPILER
  ${CMAKE_CURRENT_LIST_DIR}/../build-toolchains/gcc8/bin/x86_64-conda-linux-gnu-g++ ABSOLUTE)
# This compiler does not look in the system's folders, where fmt and others are. Its own glibc's
# headers must come first.
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu")
# Its linker would write an RPATH, which outranks LD_LIBRARY_PATH, and not a RUNPATH.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -Wl,--enable-new-dtags)
endforeach()
# CMake finds MPI by linking to it, and the system's MPI needs the system's glibc.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT ",--allow-shlib-undefined")
