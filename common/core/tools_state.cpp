#include "core/tools_state.hpp"

#include <pthread.h>

#include <algorithm>

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/process_state.hpp"
#include "base/run_mark.hpp"
#include "base/system/system.hpp"
#include "base/text/escape.hpp"
#include "core/dispatcher.hpp"
#include "kokkos/names.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// A child has a copy of the record and of any lock, but the report is the parent's to write.
void abandon_in_child() {
  ToolsState::instance().for_each_dispatcher(
      [](Dispatcher& dispatcher) { dispatcher.life_cycle().abandon(); });
}

/// Library destructors run after `atexit` handlers, which may still finalize Kokkos.
[[gnu::destructor]] void finish_when_unloaded() {
  const CallbackScope scope;
  note_process_exit();
  contain_failure([] {
    ToolsState::instance().for_each_dispatcher(
        [](Dispatcher& dispatcher) { dispatcher.life_cycle().finish(); });
  });
}

}  // namespace

ToolsState::ToolsState() { pthread_atfork(nullptr, nullptr, abandon_in_child); }

ToolsState& ToolsState::instance() {
  static auto* const state = new ToolsState();
  return *state;
}

bool announce(ToolDefinition& tool) noexcept {
  contain_failure([&] {
    const std::lock_guard lock(ToolsState::instance().mutex_);
    ToolsState::instance().announced_.push_back(&tool);
  });
  return true;
}

ToolDefinition* ToolsState::tool_at(const void* address) {
  std::unique_lock lock(mutex_);
  const std::vector<ToolDefinition*> tools = announced_;
  lock.unlock();  // `dladdr` takes the loader's lock, under which libraries announce their tool.
  const auto tool = std::find_if(tools.begin(), tools.end(), [&](const ToolDefinition* candidate) {
    return library_of(candidate) == library_of(address);
  });
  return tool == tools.end() ? nullptr : *tool;
}

Dispatcher* ToolsState::activate(ToolDefinition& tool, const std::optional<Startup>& startup) {
  const NoCancellation no_cancellation;
  const std::lock_guard lock(activation_mutex_);
  if (tool.dispatcher != nullptr || std::count(activating_.begin(), activating_.end(), &tool) > 0) {
    return tool.dispatcher;
  }
  activating_.push_back(&tool);  // It stays there if this fails, so that there is no second try.
  if (is_static_program()) {
    warn(
        "nothing is recorded: kp cannot run in a program that is linked with -static. Link the C "
        "library dynamically; Kokkos and the C++ library may stay static");
    return nullptr;
  }
  leave_run_mark();
  auto* dispatcher = new Dispatcher(tool, startup);
  newest_ = new Link{*dispatcher, newest_};
  dispatcher->publish();
  return dispatcher;
}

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

std::string printable_label(std::string_view label) { return printable(display_name(label)); }

}  // namespace kp
