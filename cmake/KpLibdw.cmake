# Looks for elfutils' libdw, which the `kp` command opens at run time to find source lines.

include(CheckCXXSourceCompiles)

# Sets KP_LIBDW_LINKS. A cross build may find this machine's library, which it cannot link.
function(kp_try_libdw)
  set(CMAKE_REQUIRED_INCLUDES ${KokkosTools_LIBDW_INCLUDE_DIR})
  set(CMAKE_REQUIRED_LIBRARIES ${KokkosTools_LIBDW_LIBRARY} ${KokkosTools_LIBELF_LIBRARY})
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles("
    #include <elfutils/libdw.h>
    int main() { return elf_version(EV_CURRENT) + dwarf_get_units(0, 0, 0, 0, 0, 0, 0); }" KP_LIBDW_LINKS)
endfunction()

if(APPLE)
  kp_note_part("source lines" DISABLED "macOS has no ELF files")
  return()
elseif(CMAKE_DISABLE_FIND_PACKAGE_libdw)
  kp_note_part("source lines" DISABLED "CMAKE_DISABLE_FIND_PACKAGE_libdw is on")
  return()
endif()

find_path(KokkosTools_LIBDW_INCLUDE_DIR elfutils/libdw.h HINTS ${libdw_ROOT} PATH_SUFFIXES include)
find_library(KokkosTools_LIBDW_LIBRARY dw HINTS ${libdw_ROOT} PATH_SUFFIXES lib64 lib)
find_library(KokkosTools_LIBELF_LIBRARY elf HINTS ${libdw_ROOT} PATH_SUFFIXES lib64 lib)
mark_as_advanced(KokkosTools_LIBDW_INCLUDE_DIR KokkosTools_LIBDW_LIBRARY KokkosTools_LIBELF_LIBRARY)
if(KokkosTools_LIBDW_INCLUDE_DIR AND KokkosTools_LIBDW_LIBRARY AND KokkosTools_LIBELF_LIBRARY)
  kp_try_libdw()
endif()

if(KP_LIBDW_LINKS)
  kp_add_vendor(libdw ${KokkosTools_LIBDW_INCLUDE_DIR} ${CMAKE_DL_LIBS})
  # The system's library may be in another folder on the machine where kp runs.
  set(kp_libdw_file libdw.so.1)
  if(NOT KokkosTools_LIBDW_LIBRARY MATCHES "^(/usr)?/lib")
    cmake_path(REPLACE_FILENAME KokkosTools_LIBDW_LIBRARY libdw.so.1 OUTPUT_VARIABLE kp_libdw_file)
  endif()
  kp_note_part("source lines" BUILT "with ${KokkosTools_LIBDW_LIBRARY}")
else()
  unset(KP_LIBDW_LINKS CACHE)
  kp_note_part("source lines" MISSING "no libdw 0.171 or later (install libdw-dev or elfutils-devel, or set libdw_ROOT)")
endif()
