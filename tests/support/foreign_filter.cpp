// Stands for upstream's filter: it opens the next entry of the list itself, and passes on init,
// finalize and every parallel_for.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

namespace {

void* next_tool = nullptr;

template <class... Arguments>
void pass_on(const char* symbol, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(dlsym(next_tool, symbol))(arguments...);
}

}  // namespace

extern "C" {

void kokkosp_init_library(int position, std::uint64_t version, std::uint32_t count, void* devices) {
  std::istringstream list(std::getenv("KOKKOS_TOOLS_LIBS"));
  std::string entry;
  for (int index = 0; index <= position + 1; ++index) std::getline(list, entry, ';');
  next_tool = dlopen(entry.c_str(), RTLD_NOW | RTLD_GLOBAL);
  pass_on("kokkosp_init_library", position + 1, version, count, devices);
}
void kokkosp_finalize_library() { pass_on("kokkosp_finalize_library"); }
void kokkosp_begin_parallel_for(const char* label, std::uint32_t device, std::uint64_t* id) {
  pass_on("kokkosp_begin_parallel_for", label, device, id);
}
void kokkosp_end_parallel_for(std::uint64_t id) { pass_on("kokkosp_end_parallel_for", id); }
}
