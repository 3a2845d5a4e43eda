#include "kp/linked_tools.hpp"

#include <string_view>

#include "link_tool.hpp"

namespace kp {
namespace {

const LinkedTool* first_tool = nullptr;

AnyCallback callback_named(const abi::Callbacks& callbacks, std::string_view wanted) {
#define KP_RETURN_IF_WANTED(name, parameters, arguments) \
  if (wanted == #name) return reinterpret_cast<AnyCallback>(callbacks.name);
  KP_ABI_CALLBACKS(KP_RETURN_IF_WANTED)
#undef KP_RETURN_IF_WANTED
  return nullptr;
}

}  // namespace

LinkedTool::LinkedTool(const char* tool_name, const abi::Callbacks& tool_callbacks)
    : name(tool_name), callbacks(tool_callbacks), next(first_tool) {
  first_tool = this;
}

AnyCallback linked_callback(const char* tool, const char* callback) noexcept {
  for (const LinkedTool* linked = first_tool; linked != nullptr; linked = linked->next) {
    if (std::string_view(tool) == linked->name) return callback_named(linked->callbacks, callback);
  }
  return nullptr;
}

}  // namespace kp
