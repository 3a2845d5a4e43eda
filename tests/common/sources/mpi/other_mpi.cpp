// As the first library of a process, it makes the real MPI look like another. OTHER_MPI says how.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool poses_as(const std::string& kind) {
  const char* chosen = std::getenv("OTHER_MPI");
  return chosen != nullptr && kind == chosen;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int PMPI_Get_library_version(char* text, int* length) {
  reinterpret_cast<int (*)(char*, int*)>(dlsym(RTLD_NEXT, __func__))(text, length);
  std::string version = poses_as("vendor") ? "Other MPI 12.3" : text;
  if (poses_as("layout")) version.replace(version.find(' '), 1, "  \t");
  *length = std::snprintf(text, 256, "%s", version.c_str());
  return 0;
}

#ifndef KP_WITHOUT_ABI_FUNCTION
extern "C" [[gnu::visibility("default")]] int PMPI_Abi_get_version(int* major, int* minor) {
  *major = poses_as("abi") ? 1 : -1;
  *minor = poses_as("abi") ? 0 : -1;
  return 0;
}
#endif
