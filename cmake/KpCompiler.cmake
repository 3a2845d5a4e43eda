# Stops at once on a compiler that is too old, and adds what the oldest usable one needs. Both depend
# on the standard library: Clang and nvcc use that of the system's GCC.

include(CheckCXXSourceCompiles)

check_cxx_source_compiles("
  #include <charconv>
  #include <filesystem>
  inline std::filesystem::path* path;
  int main() {}" KP_HAS_CXX17)
if(NOT KP_HAS_CXX17)
  unset(KP_HAS_CXX17 CACHE)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}) or its "
    "standard library is too old: kp needs C++17 with <filesystem>, as in GCC 8 or later. "
    "Set CMAKE_CXX_COMPILER to a newer compiler, in a fresh build folder.")
endif()

# GCC 8 has std::filesystem in a library of its own. A link test would not tell: a newer
# libstdc++.so has the same symbols for another layout of `path`, so programs link and then crash.
check_cxx_source_compiles("
  #include <cstddef>
  static_assert(_GLIBCXX_RELEASE == 8);
  int main() {}" KP_HAS_LIBSTDCXX_8)
if(KP_HAS_LIBSTDCXX_8)
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lstdc++fs")
endif()
