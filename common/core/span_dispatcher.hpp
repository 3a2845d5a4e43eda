#pragma once

#include <array>
#include <vector>

#include "core/fencer.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"

namespace kp {

/// Takes the begins and ends of kernels, regions, copies and fences: fences, reads the clock,
/// records, and tells the listeners, once for all tools.
class SpanDispatcher {
 public:
  /// The chain's tools have started.
  SpanDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads, Fencer& fencer);

  const Clock& clock() const { return clock_; }

  /// These two return the id for `end`, which ignores the 0 of a span that nobody needs.
  std::uint64_t begin_kernel(ThreadState& thread, Kind kind, const char* label,
                             std::uint32_t device) {
    if (!is_tracked(topic::kernels)) return 0;
    fencer_.notice_device(device);
    thread.spans.forget_detached_host_kernels();
    SpanKey key{&thread.labels.next(label), kind, 0};
    if (last_stage_ > 0) key.reach = reach_of(thread, key, label, device);
    return open(thread, key, label, device, nullptr);
  }
  std::uint64_t begin_fence(ThreadState& thread, const char* label, std::uint32_t device);

  void end(ThreadState& thread, std::uint64_t id) {
    if (id != 0) close(thread, {id});
  }

  void push_region(ThreadState& thread, const char* label);
  void pop_region(ThreadState& thread);
  void begin_copy(ThreadState& thread, const Copy& copy);
  void end_copy(ThreadState& thread);

  /// Brings the thread's stack up to date with what other threads have done.
  void attend(ThreadState& thread) {
    if (thread.spans.needs_attention()) attend_slowly(thread);
  }

  /// Tells of a span whose end never came.
  void report_unfinished(const OpenSpan& span, Ticks now);

 private:
  /// What happens for the spans of one kind and reach.
  struct Route {
    bool recorded = false;
    FenceRule fence = FenceRule::never;
    std::vector<LoadedTool*> listeners;
  };
  using RouteByKind = std::array<Route, static_cast<std::size_t>(Kind::fence) + 1>;

  bool is_tracked(Topics topic) const { return (tracked_ & topic) != 0; }
  const Route& route_of(Kind kind, std::uint8_t reach) const {
    return routes_[reach][static_cast<std::size_t>(kind)];
  }

  std::uint64_t open(ThreadState& thread, const SpanKey& key, const char* label,
                     std::uint32_t device, const Copy* copy) {
    attend(thread);
    const Route& route = route_of(key.kind, key.reach);
    if (fencer_.is_due(route.fence)) fencer_.fence();
    const std::uint64_t id = thread.next_id();
    // Listeners come first, so that their time is not the span's.
    if (!route.listeners.empty()) tell_begin(thread, key, label, device, copy, id);
    thread.spans.open(key, id, device, copy != nullptr ? copy->bytes : 0, route.recorded, clock_);
    return id;
  }

  void close(ThreadState& thread, const SpanStack::Query& query) {
    attend(thread);
    const OpenSpan* span = thread.spans.top();
    if (span == nullptr || !query.matches(*span)) return close_out_of_order(thread, query);
    const Route& route = route_of(span->kind, span->reach);
    const Ticks end = read_end(*span, route);
    thread.spans.close_top(end);
    if (!route.listeners.empty()) tell_end(*span, end, Ending::in_order);
  }

  Ticks read_end(const OpenSpan& span, const Route& route) {
    if (fencer_.is_due(route.fence)) fencer_.fence(&span);
    return clock_.now();
  }

  void close_out_of_order(ThreadState& thread, const SpanStack::Query& query);
  bool close_in(ThreadState& owner, const ThreadState& caller, const SpanStack::Query& query);
  void attend_slowly(ThreadState& thread);
  std::uint8_t reach_of(const ThreadState& thread, const SpanKey& key, const char* label,
                        std::uint32_t device);
  void tell_begin(ThreadState& thread, const SpanKey& key, const char* label, std::uint32_t device,
                  const Copy* copy, std::uint64_t id);
  void tell_end(const OpenSpan& open, Ticks end, Ending ending);

  ToolChain& chain_;
  Recorder& recorder_;
  ThreadRegistry& threads_;
  Fencer& fencer_;
  const std::uint8_t last_stage_;
  std::vector<RouteByKind> routes_;
  Topics tracked_ = topic::none;
  Clock clock_;
};

}  // namespace kp
