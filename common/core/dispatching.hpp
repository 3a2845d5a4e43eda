// How an entry point gets to its dispatcher. Nothing may leave as an exception.
#pragma once

#include "base/failure.hpp"
#include "core/dispatcher.hpp"
#include "core/tools_state.hpp"

namespace kp {

inline const char* text_or_empty(const char* text) { return text != nullptr ? text : ""; }

class BusyScope {
 public:
  explicit BusyScope(ThreadState& thread) : thread_(thread) { thread_.is_busy = true; }
  ~BusyScope() { thread_.is_busy = false; }
  BusyScope(const BusyScope&) = delete;
  BusyScope& operator=(const BusyScope&) = delete;

 private:
  ThreadState& thread_;
};

/// Activates the tool and sets up the thread, as needed. Null if the tool takes no events.
[[gnu::noinline]] Dispatcher* connect_to_dispatcher(ToolsState::Thread& thread,
                                                    ToolDefinition& tool);

/// Runs `work(Dispatcher&, ThreadState&)`, unless the event is one to drop.
template <class Work>
void dispatch_in(const CallbackScope& scope, ToolDefinition& tool, Work work) noexcept {
  contain_failure([&]() {
    ToolsState::Thread& thread = scope.thread();
    Dispatcher* dispatcher =
        thread.tool == &tool ? thread.dispatcher : connect_to_dispatcher(thread, tool);
    if (dispatcher == nullptr || !dispatcher->is_running() || thread.state->is_busy) return;
    ThreadState& state = *thread.state;
    const BusyScope busy(state);
    dispatcher->backlog().bypass(state, [&] { work(*dispatcher, state); });
  });
}

template <class Work>
void dispatch(ToolDefinition& tool, Work work) noexcept {
  dispatch_in(CallbackScope(), tool, work);
}

}  // namespace kp
