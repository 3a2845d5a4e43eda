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

  /// Nearly every launch repeats the order of the last step, and needs only to be timed. These two
  /// do just that, with no call to other code. If they return false, the full versions must run.
  bool begin_usual_kernel(ThreadState& thread, Kind kind, const char* label, std::uint32_t device,
                          std::uint64_t& id) {
    return fencer_.knows(device) && kernels_are_only_timed() &&
           open_usual_kernel(thread, kind, label, device, id);
  }
  bool end_usual_kernel(ThreadState& thread, std::uint64_t id) {
    const OpenSpan* span = thread.spans.top();
    if (span == nullptr || span->id != id || !kernels_are_only_timed() ||
        thread.spans.needs_attention())
      return false;
    thread.spans.close_top(*span, clock_.now());
    return true;
  }

  /// The same where only timelines listen. They write a kernel at its end, and hear of its begin
  /// only if something opens inside it.
  bool begin_traced_kernel(ThreadState& thread, Kind kind, const char* label, std::uint32_t device,
                           std::uint64_t& id);
  bool end_traced_kernel(ThreadState& thread, std::uint64_t id);

  /// These two return the id for `end`, which ignores the 0 of a span that nobody needs.
  std::uint64_t begin_kernel(ThreadState& thread, Kind kind, const char* label,
                             std::uint32_t device);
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
  TimingMethod timing_method(std::uint8_t reach, bool with_device_times) const {
    return fencer_.timing_under(route_of({Kind::parallel_for, reach}).fence, with_device_times);
  }

  /// Before the last snapshot. A thread that is still inside a callback then leaves its span open,
  /// for `report_unfinished`. This waits for no thread: one may be waiting for the caller.
  void stop() { stopped_ = true; }
  void resume() { stopped_ = false; }

  /// Tells of a span whose end never came.
  void report_unfinished(const OpenSpan& span, Ticks now);

 private:
  /// What happens for the spans of one kind and reach.
  struct Route {
    bool recorded = false;
    FenceRule fence = FenceRule::never;
    std::vector<LoadedTool*> listeners;
    bool has_only_timelines = false;
  };
  using RouteByKind = std::array<Route, static_cast<std::size_t>(Kind::fence) + 1>;

  bool kernels_are_only_timed() const {
    return kernels_are_only_recorded_ && !fencer_.is_due(kernel_fences_);
  }
  bool kernels_are_only_traced() const {
    return !timelines_.empty() && !fencer_.is_due(kernel_fences_);
  }
  bool open_usual_kernel(ThreadState& thread, Kind kind, const char* label, std::uint32_t device,
                         std::uint64_t& id) {
    Node* node =
        thread.spans.node_of_usual_launch({kind, 0, Waste::none, fencer_.extent_on(device)}, label);
    if (node == nullptr) return false;
    if (recorder_.detailed) thread.waste.see_kernel(*node->key.label, false);
    id = thread.next_id();
    thread.spans.open_usual_launch(*node, id, device, clock_);
    return true;
  }

  bool is_tracked(Topics topic) const { return (tracked_ & topic) != 0; }
  const Route& route_of(SpanTraits traits) const {
    return routes_[traits.reach][static_cast<std::size_t>(traits.kind)];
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

  std::uint64_t open(ThreadState& thread, const Opening& span);
  void close(ThreadState& thread, const SpanStack::Query& query);
  Closing read_end(const OpenSpan& span, const Route& route);
  static Span describe(const Opening& opening, Moment begin);
  static Span describe(const OpenSpan& open);
  void close_out_of_order(ThreadState& thread, const SpanStack::Query& query);
  bool pop_region_of_another_thread(ThreadState& thread);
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
  bool kernels_are_only_recorded_ = false;  ///< No tool selects them or listens to them.
  /// The listeners to kernels, if all are timelines and no tool selects. Else empty.
  std::vector<LoadedTool*> timelines_;
  bool kernels_are_recorded_ = false;
  FenceRule kernel_fences_ = FenceRule::never;
  SingleWriterAtomic<bool> stopped_;
  Clock clock_;
};

}  // namespace kp
