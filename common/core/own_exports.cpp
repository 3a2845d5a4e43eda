#include "core/own_exports.hpp"

#include "core/dispatcher.hpp"
#include "core/tools_state.hpp"

namespace kp {

void call_tool(const ToolDefinition& tool, const std::function<void(Tool&)>& work) noexcept {
  const CallbackScope scope;
  Dispatcher* dispatcher = tool.dispatcher.load(std::memory_order_acquire);
  if (dispatcher == nullptr || !dispatcher->is_running()) return;
  contain_failure([&] {
    for (LoadedTool& loaded : dispatcher->chain().tools()) {
      if (loaded.definition == &tool) loaded.call(std::cref(work));
    }
  });
}

bool wait_for_devices(const ToolDefinition& tool) {
  return tool.dispatcher.load(std::memory_order_acquire)->fencer().wait_for_devices();
}

}  // namespace kp
