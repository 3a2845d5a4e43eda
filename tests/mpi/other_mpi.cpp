// As the first library of a process, it makes the real MPI look like another maker's.
#include <cstdio>

extern "C" [[gnu::visibility("default")]] int PMPI_Get_library_version(char* text, int* length) {
  *length = std::snprintf(text, 256, "Other MPI 12.3");
  return 0;
}
