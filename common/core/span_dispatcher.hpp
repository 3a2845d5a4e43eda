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
    Opening kernel{{&thread.labels.next(label), kind, 0}, label, device};
    if (recorder_.detailed) {
      const OpenSpan* around = thread.spans.top();
      thread.waste.see_kernel(*kernel.key.label, around != nullptr && around->kind == Kind::copy);
    }
    if (last_stage_ > 0) kernel.key.reach = reach_of(thread, kernel);
    return open(thread, kernel);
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

  /// How the kernels that pass `reach` selectors have been timed.
  TimingMethod timing_method(std::uint8_t reach) const {
    return fencer_.timing_under(route_of(Kind::parallel_for, reach).fence);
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

  /// A span that is about to open, as Kokkos told of it.
  struct Opening {
    SpanKey key;
    const char* label = nullptr;
    std::uint32_t device = 0;
    const Copy* copy = nullptr;
  };

  struct Closing {
    Ticks end = 0;
    bool fenced = false;
  };

  std::uint64_t open(ThreadState& thread, const Opening& span) {
    attend(thread);
    const Route& route = route_of(span.key.kind, span.key.reach);
    const bool fenced = fencer_.apply(route.fence);
    const std::uint64_t id = thread.next_id();
    // Listeners come first, so that their time is not the span's.
    if (!route.listeners.empty()) tell_begin(thread, span, id, fenced);
    const std::uint64_t bytes = span.copy != nullptr ? span.copy->bytes : 0;
    thread.spans.open(span.key, id, span.device, bytes, route.recorded, clock_);
    return id;
  }

  void close(ThreadState& thread, const SpanStack::Query& query) {
    attend(thread);
    const OpenSpan* span = thread.spans.top();
    if (span == nullptr || !query.matches(*span)) return close_out_of_order(thread, query);
    const Route& route = route_of(span->kind, span->reach);
    const Closing closing = read_end(*span, route);
    thread.spans.close_top(closing.end);
    if (!route.listeners.empty()) tell_end(*span, closing, Ending::in_order);
  }

  Closing read_end(const OpenSpan& span, const Route& route) {
    const bool fenced = fencer_.apply(route.fence, &span);
    return {clock_.now(), fenced};
  }

  static Span describe(const Opening& opening, Moment begin);
  void close_out_of_order(ThreadState& thread, const SpanStack::Query& query);
  bool close_in(ThreadState& owner, const ThreadState& caller, const SpanStack::Query& query);
  void attend_slowly(ThreadState& thread);
  std::uint8_t reach_of(const ThreadState& thread, const Opening& kernel);
  void tell_begin(const ThreadState& thread, const Opening& opening, std::uint64_t id, bool fenced);
  void tell_end(const OpenSpan& open, Closing closing, Ending ending);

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
