#include "kp/linked_tools.hpp"

#include "link_tool.hpp"

namespace kp {

std::map<std::string_view, abi::Callbacks>& linked_tools() {
  static auto* const tools = new std::map<std::string_view, abi::Callbacks>();
  return *tools;
}

AnyCallback linked_callback(const char* tool, const char* callback) noexcept {
  const auto linked = linked_tools().find(tool);
  if (linked == linked_tools().end()) return nullptr;
  const std::string_view wanted = callback;
#define KP_RETURN_IF_WANTED(name, parameters, arguments) \
  if (wanted == #name) return reinterpret_cast<AnyCallback>(linked->second.name);
  KP_ABI_CALLBACKS(KP_RETURN_IF_WANTED)
#undef KP_RETURN_IF_WANTED
  return nullptr;
}

}  // namespace kp
