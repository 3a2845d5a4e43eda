// The entry points for spans and allocations, which come in every time step. An event is queued if
// a `Backlog` is open, and else tries the fast path. If that fails, it takes the general path. Each
// of the three is a function of its own, so that none saves the registers that another needs.
#include <algorithm>

#include "base/likely.hpp"
#include "base/system/system.hpp"
#include "base/system/system_threads.hpp"
#include "core/dispatching.hpp"
#include "core/thread_times.hpp"

namespace kp {
namespace {

// Trivial, so that it needs no set-up and outlives the thread's destructors.
thread_local ToolsState::Thread thread_part{};

/// A library's thread-local variable costs a call into the loader, twice for each kernel. So the
/// main thread, which mostly makes all launches, has a plain variable. A static program has no
/// thread-local variables here. No tool runs in it, so all its threads can share that one.
const void* const main_thread = is_main_thread() ? thread_address() : nullptr;
const bool lacks_thread_locals = is_static_program();
ToolsState::Thread main_part{};

/// Byte by byte: the handle has just been copied, and `strlen`'s wide loads would wait for that.
std::string_view space_name(abi::SpaceHandle& space) {
  auto* const end = std::find(space.name.begin(), space.name.end() - 1, '\0');
  if (*end != '\0') *end = '\0';
  return {space.name.data(), static_cast<std::size_t>(end - space.name.begin())};
}

/// The fence filter: a fence event inside a callback of any tool is one that profiling caused.
template <class Work>
void dispatch_fence(ToolDefinition& tool, Work work) noexcept {
  const CallbackScope scope;
  if (!scope.is_nested()) dispatch_in(scope, tool, work);
}

/// A call of MPI or OpenMP names no tool, so it goes to the dispatcher that had the thread's last
/// event.
template <class Work>
void dispatch_intercepted(Work work) noexcept {
  const CallbackScope scope;
  const ToolsState::Thread& thread = scope.thread();
  if (scope.is_nested() || thread.tool == nullptr || !thread.dispatcher->is_running() ||
      thread.state->is_busy)
    return;
  contain_failure([&] {
    const BusyScope busy(*thread.state);
    thread.dispatcher->backlog().bypass(*thread.state,
                                        [&] { work(thread.dispatcher->spans(), *thread.state); });
  });
}

/// Returns what `work` does. An event that fails is lost, and must not be tried again.
template <class Work>
bool try_while_busy(ThreadState& thread, Work work) noexcept {
  bool done = true;
  contain_failure([&] {
    const BusyScope busy(thread);
    done = work();
  });
  return KP_LIKELY(done);
}

/// Runs `work(Dispatcher&, ThreadState&)`, which calls nothing that could fence, and so needs
/// no callback depth. Returns false if the event must take the general path.
template <class Work>
bool try_fast_path(const ToolDefinition& tool, Work work,
                   const ToolsState::Thread& thread = ToolsState::this_thread()) noexcept {
  if (KP_UNLIKELY(thread.tool != &tool || thread.state->is_busy)) return false;
  ThreadState& state = *thread.state;
  return try_while_busy(state, [&] { return work(*thread.dispatcher, state); });
}

/// Runs `work`, which tries to queue the event. Returns false as `try_fast_path` does.
template <class Work>
bool try_to_queue(const Backlog& backlog, const ToolDefinition& tool, Work work) noexcept {
  if (!backlog.may_queue(tool)) return false;
  return try_while_busy(backlog.owner(), work);
}

[[gnu::noinline]] void begin_kernel_general(ToolDefinition& tool, const char* label,
                                            std::uint32_t device, std::uint64_t* id,
                                            Kind kind) noexcept {
  *id = 0;
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.saver().notice_work();
    dispatcher.devices().notice(device);
    *id = dispatcher.spans().begin_kernel(thread, kind, text_or_empty(label), device);
  });
}

[[gnu::noinline]] void end_kernel_general(ToolDefinition& tool, std::uint64_t id) noexcept {
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.spans().end(thread, id);
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void queue_kernel(ToolDefinition& tool, const char* label,
                                                            std::uint32_t device, std::uint64_t* id,
                                                            Kind kind, Backlog& backlog) noexcept {
  const auto begin = [&] { return backlog.begin_kernel(kind, label, device, *id); };
  if (KP_UNLIKELY(label == nullptr) || !try_to_queue(backlog, tool, begin))
    begin_kernel_general(tool, label, device, id, kind);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void queue_end_of_kernel(ToolDefinition& tool,
                                                                   std::uint64_t id,
                                                                   Backlog& backlog) noexcept {
  const auto end = [&] { return backlog.end(id); };
  if (!try_to_queue(backlog, tool, end)) end_kernel_general(tool, id);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void take_kernel(ToolDefinition& tool, const char* label,
                                                           std::uint32_t device, std::uint64_t* id,
                                                           Kind kind) noexcept {
  const auto begin = [&](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.spans().begin_kernel_fast(thread, kind, label, device, *id);
  };
  if (KP_UNLIKELY(label == nullptr) || !try_fast_path(tool, begin))
    begin_kernel_general(tool, label, device, id, kind);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void take_end_of_kernel(ToolDefinition& tool,
                                                                  std::uint64_t id) noexcept {
  const auto end = [&](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.spans().end_kernel_fast(thread, id);
  };
  if (!try_fast_path(tool, end)) end_kernel_general(tool, id);
}

void begin_kernel(ToolDefinition& tool, Kind kind, const char* label, std::uint32_t device,
                  std::uint64_t* id) noexcept {
  Backlog* backlog = Backlog::open_one();
  backlog != nullptr ? queue_kernel(tool, label, device, id, kind, *backlog)
                     : take_kernel(tool, label, device, id, kind);
}

void end_kernel(ToolDefinition& tool, std::uint64_t id) noexcept {
  Backlog* backlog = Backlog::open_one();
  backlog != nullptr ? queue_end_of_kernel(tool, id, *backlog) : take_end_of_kernel(tool, id);
}

/// The same filter as in `dispatch_fence`.
template <class Work>
bool try_fast_fence(const ToolDefinition& tool, Work work) noexcept {
  const ToolsState::Thread& thread = ToolsState::this_thread();
  return KP_LIKELY(thread.callback_depth == 0) && try_fast_path(tool, work, thread);
}

[[gnu::noinline]] void begin_fence_general(ToolDefinition& tool, const char* label,
                                           std::uint32_t device, std::uint64_t* id) noexcept {
  dispatch_fence(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.accountant().time_own_cost(thread, /*is_end=*/false, [&] {
      dispatcher.devices().notice(device);
      dispatcher.devices().see_fence(thread, device);
      *id = dispatcher.spans().begin_fence(thread, label, device);
      return true;
    });
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void take_fence(ToolDefinition& tool, const char* label,
                                                          std::uint32_t device,
                                                          std::uint64_t* id) noexcept {
  const auto begin = [&](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.devices().ignores_waits(thread) &&
           dispatcher.accountant().time_own_cost(thread, /*is_end=*/false, [&] {
             return dispatcher.spans().begin_fence_fast(thread, label, device, *id);
           });
  };
  if (!try_fast_fence(tool, begin)) begin_fence_general(tool, label, device, id);
}

[[gnu::noinline]] void end_fence_general(ToolDefinition& tool, std::uint64_t id) noexcept {
  dispatch_fence(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.accountant().time_own_cost(thread, /*is_end=*/true, [&] {
      dispatcher.spans().end(thread, id);
      return true;
    });
    dispatcher.devices().after_wait(thread);
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void queue_fence(ToolDefinition& tool, const char* label,
                                                           std::uint32_t device, std::uint64_t* id,
                                                           Backlog& backlog) noexcept {
  const auto begin = [&] { return backlog.begin_fence(label, device, *id); };
  if (!try_to_queue(backlog, tool, begin)) begin_fence_general(tool, label, device, id);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void queue_end_of_fence(ToolDefinition& tool,
                                                                  std::uint64_t id,
                                                                  Backlog& backlog) noexcept {
  const auto end = [&] { return backlog.end(id); };
  if (!try_to_queue(backlog, tool, end)) end_fence_general(tool, id);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void take_end_of_fence(ToolDefinition& tool,
                                                                 std::uint64_t id) noexcept {
  const auto end = [&](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.devices().ignores_waits(thread) &&
           dispatcher.accountant().time_own_cost(thread, /*is_end=*/true, [&] {
             return dispatcher.spans().end_wait_fast(thread, {id, Kind::fence});
           });
  };
  if (!try_fast_fence(tool, end)) end_fence_general(tool, id);
}

[[gnu::noinline]] void begin_copy_general(ToolDefinition& tool, const Copy& copy) noexcept {
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.spans().begin_copy(thread, copy);
  });
}

[[gnu::noinline]] void end_copy_general(ToolDefinition& tool) noexcept {
  dispatch(tool, [](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.spans().end_copy(thread);
    dispatcher.devices().after_wait(thread);
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void take_memory_event(ToolDefinition& tool, bool is_free,
                                                                 abi::SpaceHandle& space,
                                                                 const char* label,
                                                                 const void* pointer,
                                                                 std::uint64_t bytes) noexcept {
  MemoryEvent event{is_free, true, space_name(space), text_or_empty(label), pointer, bytes, 0,
                    0,       {}};
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.saver().notice_work();
    dispatcher.spans().apply_cross_thread_requests(thread);
    dispatcher.memory().take(thread, event);
  });
}

void see_memory_event(ToolDefinition& tool, bool is_free, abi::SpaceHandle& space,
                      const char* label, const void* pointer, std::uint64_t bytes) noexcept {
  Backlog* backlog = Backlog::open_one();
  const auto queue = [&] {
    return backlog->take_memory_event(is_free, {space, text_or_empty(label), pointer}, bytes);
  };
  if (backlog == nullptr || !try_to_queue(*backlog, tool, queue))
    take_memory_event(tool, is_free, space, label, pointer, bytes);
}

}  // namespace

/// Defined here so that the fast path inlines it.
ToolsState::Thread& ToolsState::this_thread() noexcept {
  if (KP_LIKELY(thread_address() == main_thread) || lacks_thread_locals) return main_part;
  Thread* thread = &thread_part;
  asm("" : "+r"(thread));  // Else compilers ask the loader for the address again at every use.
  return *thread;
}

[[gnu::flatten]] std::uint64_t begin_mpi_call(MpiFunction& function,
                                              std::uint64_t reduced_values) noexcept {
  std::uint64_t id = 0;
  dispatch_intercepted([&](SpanDispatcher& spans, ThreadState& thread) {
    id = spans.begin_mpi_call(thread, function, reduced_values);
  });
  return id;
}

[[gnu::flatten]] void end_mpi_call(std::uint64_t id) noexcept {
  dispatch_intercepted([&](SpanDispatcher& spans, ThreadState& thread) { spans.end(thread, id); });
}

void add_thread_times(const ThreadTimes& times) noexcept {
  dispatch_intercepted([&](SpanDispatcher& /*spans*/, ThreadState& thread) {
    thread.spans.add_to_metric(metric::parallel_seconds, times.parallel_seconds);
    thread.spans.add_to_metric(metric::mean_thread_seconds, times.mean_thread_seconds);
    thread.spans.add_to_metric(metric::slowest_thread_seconds, times.slowest_thread_seconds);
  });
}

/// kokkosp_begin_parallel_for and kokkosp_end_parallel_for.
[[gnu::flatten, gnu::hot]] void EntryPoint::begin_parallel_for(const char* label,
                                                               std::uint32_t device,
                                                               std::uint64_t* id) const noexcept {
  begin_kernel(tool_, Kind::parallel_for, label, device, id);
}
[[gnu::flatten, gnu::hot]] void EntryPoint::end_parallel_for(std::uint64_t id) const noexcept {
  end_kernel(tool_, id);
}

/// kokkosp_begin_parallel_reduce and kokkosp_end_parallel_reduce.
[[gnu::flatten]] void EntryPoint::begin_parallel_reduce(const char* label, std::uint32_t device,
                                                        std::uint64_t* id) const noexcept {
  begin_kernel(tool_, Kind::parallel_reduce, label, device, id);
}
[[gnu::flatten]] void EntryPoint::end_parallel_reduce(std::uint64_t id) const noexcept {
  end_kernel(tool_, id);
}

/// kokkosp_begin_parallel_scan and kokkosp_end_parallel_scan.
[[gnu::flatten]] void EntryPoint::begin_parallel_scan(const char* label, std::uint32_t device,
                                                      std::uint64_t* id) const noexcept {
  begin_kernel(tool_, Kind::parallel_scan, label, device, id);
}
[[gnu::flatten]] void EntryPoint::end_parallel_scan(std::uint64_t id) const noexcept {
  end_kernel(tool_, id);
}

/// kokkosp_begin_single and kokkosp_end_single.
[[gnu::flatten]] void EntryPoint::begin_single(const char* label, std::uint32_t device,
                                               std::uint64_t* id) const noexcept {
  begin_kernel(tool_, Kind::single, label, device, id);
}
[[gnu::flatten]] void EntryPoint::end_single(std::uint64_t id) const noexcept {
  end_kernel(tool_, id);
}

[[gnu::flatten, gnu::hot]] void EntryPoint::begin_fence(const char* label, std::uint32_t device,
                                                        std::uint64_t* id) const noexcept {
  *id = 0;
  Backlog* backlog = Backlog::open_one();
  if (is_global_fence(device) && is_host_device(device)) {
    if (backlog != nullptr && backlog->may_queue(tool_)) return;
    const ToolsState::Thread& thread = ToolsState::this_thread();
    if (thread.tool == &tool_ && thread.dispatcher->devices().skips_host_fences_of(*thread.state))
      return;
  }
  if (backlog != nullptr) return queue_fence(tool_, text_or_empty(label), device, id, *backlog);
  take_fence(tool_, text_or_empty(label), device, id);
}

[[gnu::flatten, gnu::hot]] void EntryPoint::end_fence(std::uint64_t id) const noexcept {
  if (id == 0) return;
  Backlog* backlog = Backlog::open_one();
  backlog != nullptr ? queue_end_of_fence(tool_, id, *backlog) : take_end_of_fence(tool_, id);
}

void EntryPoint::push_profile_region(const char* label) const noexcept {
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.saver().notice_work();
    dispatcher.spans().push_region(thread, text_or_empty(label));
  });
}

void EntryPoint::pop_profile_region() const noexcept {
  dispatch(tool_, [](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.spans().pop_region(thread);
  });
}

[[gnu::flatten, gnu::hot]] void EntryPoint::begin_deep_copy(
    abi::SpaceHandle to_space, const char* to_label, const void* to, abi::SpaceHandle from_space,
    const char* from_label, const void* from, std::uint64_t bytes) const noexcept {
  Backlog* backlog = Backlog::open_one();
  const auto queue = [&] {
    return backlog->begin_copy({to_space, text_or_empty(to_label), to},
                               {from_space, text_or_empty(from_label), from}, bytes);
  };
  if (backlog != nullptr && KP_LIKELY(try_to_queue(*backlog, tool_, queue))) return;
  const Copy copy{{space_name(to_space), text_or_empty(to_label), to},
                  {space_name(from_space), text_or_empty(from_label), from},
                  bytes};
  const auto begin = [&](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.spans().begin_copy_fast(thread, copy);
  };
  if (backlog != nullptr || !try_fast_path(tool_, begin)) begin_copy_general(tool_, copy);
}

[[gnu::flatten, gnu::hot]] void EntryPoint::end_deep_copy() const noexcept {
  const auto end = [](Dispatcher& dispatcher, ThreadState& thread) {
    return dispatcher.devices().ignores_waits(thread) &&
           dispatcher.spans().end_wait_fast(thread, {});
  };
  Backlog* backlog = Backlog::open_one();
  const auto queue = [&] { return backlog->end_copy(); };
  if (backlog != nullptr ? !try_to_queue(*backlog, tool_, queue) : !try_fast_path(tool_, end))
    end_copy_general(tool_);
}

[[gnu::flatten, gnu::hot]] void EntryPoint::allocate_data(abi::SpaceHandle space, const char* label,
                                                          const void* pointer,
                                                          std::uint64_t bytes) const noexcept {
  see_memory_event(tool_, false, space, label, pointer, bytes);
}

[[gnu::flatten, gnu::hot]] void EntryPoint::deallocate_data(abi::SpaceHandle space,
                                                            const char* label, const void* pointer,
                                                            std::uint64_t bytes) const noexcept {
  see_memory_event(tool_, true, space, label, pointer, bytes);
}

}  // namespace kp
