#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "kp/define_tool.hpp"

namespace kp {

struct ThreadState;

/// The state that all tools of a process share. It is defined in libkp_core alone, and never
/// destroyed: applications finalize Kokkos from `atexit` and from signal handlers.
class KP_API ToolsState {
 public:
  /// Each thread's own part.
  struct Thread {
    /// A fence event that arrives inside a callback was caused by profiling, and is dropped.
    int callback_depth;
    bool must_not_fence;
    /// The tool that the thread called last, that tool's dispatcher, and the thread's state there.
    const ToolDefinition* tool;
    Dispatcher* dispatcher;
    ThreadState* state;
  };

  static ToolsState& instance();
  static Thread& this_thread() noexcept;

  /// The announced tool in the library that holds `address`, or null if that library is foreign.
  ToolDefinition* tool_at(const void* address);

  /// Gives `tool` and those after it in the list a dispatcher, unless it has one. There is no
  /// `startup` if an event came first. Returns null if this thread is already inside such a call.
  Dispatcher* activate(ToolDefinition& tool, const std::optional<Startup>& startup);

  /// Runs `work(Dispatcher&)` for each, newest first, with no lock. Most processes have one.
  template <class Work>
  void for_each_dispatcher(Work work) const {
    for (const Link* link = newest_; link != nullptr; link = link->older) work(link->dispatcher);
  }

 private:
  friend bool announce(ToolDefinition& tool) noexcept;

  struct Link {
    Dispatcher& dispatcher;
    const Link* older;
  };

  ToolsState();

  ReentrantMutex activation_mutex_;
  std::vector<const ToolDefinition*> activating_;
  std::atomic<const Link*> newest_{nullptr};

  ReentrantMutex mutex_;  ///< Guards the list below. Never held while a library is being opened.
  std::vector<ToolDefinition*> announced_;
};

/// For a tool that exports functions beyond Kokkos's usual callbacks. Runs `work` as a callback:
/// fences made in it are hidden from all tools, and an exception switches the tool off. Does
/// nothing unless the tool is running.
KP_API void call_tool(const ToolDefinition& tool, const std::function<void(Tool&)>& work) noexcept;

/// Inside a callback, with no lock held: fences if a back end is asynchronous. Returns false if
/// work may still be running, because fences are switched off or this one could hang.
KP_API bool wait_for_devices(const ToolDefinition& tool);

/// Counts as one level of callback depth while it lives.
class CallbackScope {
 public:
  CallbackScope() : thread_(ToolsState::this_thread()) { ++thread_.callback_depth; }
  ~CallbackScope() { --thread_.callback_depth; }
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;

  ToolsState::Thread& thread() const { return thread_; }
  bool is_nested() const { return thread_.callback_depth > 1; }

 private:
  ToolsState::Thread& thread_;
};

/// While it lives, a foreign tool's request for a fence is refused on this thread. A fence can hang
/// in an allocation or fence callback.
class NoFenceScope {
 public:
  explicit NoFenceScope(bool applies = true)
      : flag_(ToolsState::this_thread().must_not_fence), before_(flag_) {
    flag_ = before_ || applies;
  }
  ~NoFenceScope() { flag_ = before_; }
  NoFenceScope(const NoFenceScope&) = delete;
  NoFenceScope& operator=(const NoFenceScope&) = delete;

 private:
  bool& flag_;
  bool before_;
};

}  // namespace kp
