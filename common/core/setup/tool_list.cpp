#include "core/setup/tool_list.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "base/system/system.hpp"
#include "base/text/strings.hpp"
#include "core/tools_state.hpp"

namespace kp {
namespace {

/// The tool lists that Kokkos may have read, in the order in which it prefers them. The two
/// variables can differ only under a Kokkos that reads just the older one.
std::vector<std::string> candidate_lists() {
  std::vector<std::string> lists;
  for (const std::string& argument : command_line()) {
    if (starts_with(argument, "--kokkos-tools-libs=") ||
        starts_with(argument, "--kokkos-tools-library=")) {
      lists.insert(lists.begin(), argument.substr(argument.find('=') + 1));
    }
  }
  for (const char* variable : {"KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"}) {
    if (const char* list = std::getenv(variable)) lists.emplace_back(list);
  }
  return lists;
}

std::vector<std::string> entries_of(std::string_view list) {
  std::vector<std::string> entries;
  for (const std::string_view part : split(list, ';')) {
    if (!trimmed(part).empty()) entries.emplace_back(trimmed(part));
  }
  return entries;
}

bool is_library_of(const std::string& entry, const ToolDefinition& tool) {
  void* library = dlopen(entry.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return false;
  const bool matches = tool_in(library) == &tool;
  dlclose(library);
  return matches;
}

}  // namespace

std::vector<std::string> entries_after(const ToolDefinition& tool, int position) {
  const auto index = static_cast<std::size_t>(position);
  for (const std::string& list : candidate_lists()) {
    const std::vector<std::string> entries = entries_of(list);
    if (index < entries.size() && is_library_of(entries[index], tool)) {
      return {entries.begin() + position + 1, entries.end()};
    }
  }
  return {};
}

ToolDefinition* tool_in(void* library) {
  const void* init = dlsym(library, "kokkosp_init_library");
  return init == nullptr ? nullptr : ToolsState::instance().tool_at(init);
}

bool opens_next_entry(const std::string& entry) {
  const std::string file = entry.substr(entry.rfind('/') + 1);
  return contains(file, "kp_kernel_filter") || contains(file, "kp_kokkos_sampler") ||
         contains(file, "kp_sampler");
}

}  // namespace kp
