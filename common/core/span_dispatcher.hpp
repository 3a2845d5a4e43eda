#pragma once

#include <array>
#include <vector>

#include "core/accountant.hpp"
#include "core/fencer.hpp"
#include "core/source_dispatcher.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "kokkos/copy_route.hpp"

namespace kp {

/// Takes the begins and ends of kernels, regions, copies and fences: fences, reads the clock,
/// records, and tells the listeners, once for all tools.
///
/// There are two paths. The general path can do everything. Where it finds that a kernel needs no
/// fence, no selector, no source, and no listener but `FastListener`s, it leaves a ticket on the
/// kernel's node. The fast path takes the launches that repeat an earlier order and whose
/// ticket is still valid. It looks nothing up, and takes no lock of the core's.
///
/// A GPU program raises as many events for fences and copies as for kernels, so in a profile those
/// get tickets too.
class SpanDispatcher {
 public:
  /// The chain's tools have started.
  SpanDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads, Fencer& fencer,
                 SourceDispatcher& sources, Accountant& accountant);

  const Clock& clock() const { return clock_; }

  /// If one of these returns false, it has done nothing, and the event must take the general path.
  bool begin_kernel_fast(ThreadState& thread, Kind kind, const char* label, std::uint32_t device,
                         std::uint64_t& id) {
    Node* node = thread.fast_path().node_for_kernel(kind, label, device);
    if (KP_UNLIKELY(node == nullptr)) return false;
    id = thread.next_id();
    if (KP_UNLIKELY(kernels_have_listeners_)) tell_begin_fast(thread, *node, device);
    if (KP_UNLIKELY(!detailed_)) {
      thread.fast_path().open_kernel(*node, thread.last_id, device, clock_);
      return true;
    }
    thread.waste.see_kernel(*node->key.label, false);
    thread.fast_path().open_kernel(*node, thread.last_id, device, clock_);
    accountant_.after_begin(thread, *node);
    return true;
  }
  bool end_kernel_fast(ThreadState& thread, std::uint64_t id) {
    if (!thread.fast_path().may_close_kernel(id)) return false;
    if (KP_UNLIKELY(kernels_have_listeners_)) return tell_end_fast(thread);
    const Ticks end = clock_.now();
    if (KP_LIKELY(detailed_)) accountant_.before_end(thread, end);
    thread.fast_path().close_kernel(end);
    return true;
  }

  bool begin_fence_fast(ThreadState& thread, const char* label, std::uint32_t device,
                        std::uint64_t& id) {
    Node* node = open_fence_fast(thread, label, device, thread.last_id + 1, clock_);
    if (KP_UNLIKELY(node == nullptr)) return false;
    id = thread.next_id();
    accountant_.after_begin(thread, *node);
    return true;
  }
  bool begin_copy_fast(ThreadState& thread, const Copy& copy) {
    Node* node = open_copy_fast(thread, copy, thread.last_id + 1, clock_);
    if (KP_UNLIKELY(node == nullptr)) return false;
    thread.next_id();
    accountant_.after_begin(thread, *node);
    return true;
  }
  bool end_wait_fast(ThreadState& thread, const SpanStack::Query& query) {
    const OpenSpan* span = thread.fast_path().wait_to_close(query.kind);
    if (KP_UNLIKELY(span == nullptr || !query.matches(*span))) return false;
    const Ticks end = clock_.now();
    accountant_.before_end(thread, end);
    thread.account.last_wait.see_end(*span, end, thread.last_id);
    thread.fast_path().close_wait(*span, query.kind, end);
    return true;
  }

  /// These three return the id for `end`, which ignores the 0 of a span that nobody needs.
  std::uint64_t begin_kernel(ThreadState& thread, Kind kind, const char* label,
                             std::uint32_t device);
  std::uint64_t begin_fence(ThreadState& thread, const char* label, std::uint32_t device);
  std::uint64_t begin_mpi_call(ThreadState& thread, MpiFunction& function,
                               std::uint64_t reduced_values);

  void end(ThreadState& thread, std::uint64_t id) {
    if (id != 0) close(thread, {id});
  }

  void push_region(ThreadState& thread, const char* label);
  void pop_region(ThreadState& thread);
  void begin_copy(ThreadState& thread, const Copy& copy);
  void end_copy(ThreadState& thread);

  // For the `Backlog`.

  /// Whether the GPU's kernels, and fences and copies, need nothing but to be recorded.
  bool may_be_queued() const;

  /// What an event got as it was queued.
  struct Stamp {
    std::uint64_t id = 0;
    Ticks when = 0;

    /// So that it can stand in for the clock.
    Ticks now() const { return when; }
  };

  /// These record what the live ones would have. They take no checkpoint and no backtrace, and so
  /// may run on another thread.
  void book_kernel(ThreadState& thread, Kind kind, const char* label, std::uint32_t device,
                   Stamp stamp);
  void book_fence(ThreadState& thread, const char* label, std::uint32_t device, Stamp stamp);
  void book_copy(ThreadState& thread, const Copy& copy, Stamp stamp);
  /// `newest_id` is that of the last begin before it.
  void book_end(ThreadState& thread, const SpanStack::Query& query, Ticks when,
                std::uint64_t newest_id);

  /// Brings the thread's stack up to date with what other threads have done.
  void apply_cross_thread_requests(ThreadState& thread) {
    if (thread.spans.has_cross_thread_requests()) apply_requests_slow(thread);
  }

  /// How the kernels that pass that many selectors have been timed.
  TimingMethod timing_method(std::uint8_t selectors_passed, bool with_device_times) const {
    return fencer_.timing_under(route_of({Kind::parallel_for, selectors_passed}).fence,
                                with_device_times);
  }

  /// Before the last snapshot. A thread that is still inside a callback then leaves its span open,
  /// for `report_unfinished`. This waits for no thread: one may be waiting for the caller.
  void stop();
  void resume() { stopped_ = false; }

  /// Tells of a span whose end never came.
  void report_unfinished(const OpenSpan& span, Ticks now);

 private:
  /// What happens for the spans of one kind that passed the same selectors.
  struct Route {
    bool recorded = false;
    FenceRule fence = FenceRule::never;
    std::vector<LoadedTool*> listeners;
    bool needs_begin_time = false;  ///< Some listener is no `FastListener`.
  };
  using RouteByKind = std::array<Route, static_cast<std::size_t>(Kind::mpi) + 1>;

  static CopyRoute route_of_copy(const Copy& copy) {
    return {copy.to.space, copy.from.space, copy.to.label, copy.from.label};
  }

  /// Both return null if the event must take the general path.
  template <class AnyClock>
  static Node* open_fence_fast(ThreadState& thread, const char* label, std::uint32_t device,
                               std::uint64_t id, const AnyClock& clock) {
    Node* known = thread.fast_path().node_for_wait(Kind::fence, device, [&](const Node& node) {
      return std::strcmp(node.label_text, label) == 0;
    });
    if (KP_UNLIKELY(known == nullptr)) return nullptr;
    const SpanMarks marks = thread.waste.see_fence(*known->key.label, device, id - 1);
    return &thread.fast_path().open_wait(*known, marks, id, device, 0, clock);
  }
  template <class AnyClock>
  static Node* open_copy_fast(ThreadState& thread, const Copy& copy, std::uint64_t id,
                              const AnyClock& clock) {
    Node* known = thread.fast_path().node_for_wait(Kind::copy, 0, [&](const Node& node) {
      return route_of_copy(copy).is_encoded_as(node.key.label->text);
    });
    if (KP_UNLIKELY(known == nullptr)) return nullptr;
    return &thread.fast_path().open_wait(*known, {thread.waste.see_copy(copy)}, id, 0, copy.bytes,
                                         clock);
  }

  /// These three note a span that is about to open, and return its key. `last_id` is that of the
  /// thread's span before.
  SpanKey see_kernel(ThreadState& thread, Kind kind, const char* label, std::uint32_t device);
  SpanKey see_fence(ThreadState& thread, const char* label, std::uint32_t device,
                    std::uint64_t last_id) const;
  SpanKey see_copy(ThreadState& thread, const Copy& copy) const;
  /// A reduction's fence gets another label, which names the kernel before it.
  static bool fence_may_go_fast(const SpanKey& fence) {
    return fence.label->origin_as_fence() != FenceOrigin::reduction;
  }

  Route route_of_mpi_calls();
  bool may_waits_go_fast() const;
  bool is_tracked(Topics topic) const { return (tracked_ & topic) != 0; }
  const Route& route_of(SpanTraits traits) const {
    return routes_[traits.selectors_passed][static_cast<std::size_t>(traits.kind)];
  }

  /// A span that is about to open, as Kokkos told of it.
  struct Opening {
    SpanKey key;
    std::string_view label;
    std::uint32_t device = 0;
    const Copy* copy = nullptr;
    std::uint64_t amount = 0;  ///< A copy's bytes, or an MPI call's reduced values.
    bool needs_node = false;   ///< For the fast path, even if no tool records it.
  };

  struct Closing {
    Ticks end = 0;
    bool fenced = false;
  };

  std::uint64_t open(ThreadState& thread, const Opening& span, const Route& route);
  std::uint64_t open(ThreadState& thread, const Opening& span);
  void close(ThreadState& thread, const SpanStack::Query& query);
  Closing read_end(ThreadState& caller, const OpenSpan& span, const Route& route);
  void close_out_of_order(ThreadState& thread, const SpanStack::Query& query);
  bool pop_region_of_another_thread(ThreadState& thread);
  bool close_in(ThreadState& owner, ThreadState& caller, const SpanStack::Query& query);
  void apply_requests_slow(ThreadState& thread);
  void watch_kernel_for_waste(ThreadState& thread, const Label& label);
  std::uint8_t count_selectors_passed(const ThreadState& thread, const Opening& kernel);
  static Span describe(const Opening& opening, Moment begin, std::uint64_t id = 0,
                       bool fenced = false);
  static Span describe(const OpenSpan& open, Closing closing, Ending ending);
  void tell_begin_fast(const ThreadState& thread, const Node& node, std::uint32_t device);
  bool tell_end_fast(ThreadState& thread);
  void tell_end(const OpenSpan& open, const Route& route, Closing closing, Ending ending);

  ToolChain& chain_;
  Recorder& recorder_;
  ThreadRegistry& threads_;
  Fencer& fencer_;
  SourceDispatcher& sources_;
  Accountant& accountant_;
  const std::uint8_t selector_count_;
  std::vector<RouteByKind> routes_;
  Topics tracked_ = topic::none;
  const bool detailed_ = recorder_.detailed;
  bool kernels_may_go_fast_ = false;
  bool kernels_have_listeners_ = false;
  const Route* kernel_route_ = nullptr;  ///< Where there is no selector, all kernels have this one.
  SingleWriterAtomic<bool> stopped_;
  Clock clock_;
};

}  // namespace kp
