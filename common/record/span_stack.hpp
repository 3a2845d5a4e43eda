#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <vector>

#include "base/likely.hpp"
#include "base/reentrant_mutex.hpp"
#include "record/open_span.hpp"

namespace kp {

struct NodeImage {
  const Node* node = nullptr;
  NodeTotals totals;
  TickHistogram::Image durations;
};

/// One thread's record at one instant.
struct ThreadImage {
  std::vector<NodeImage> nodes;  ///< Those with calls, newest first.
  std::vector<MetricTotal> metrics;
  std::vector<OpenSpan> open;                               ///< Newest first.
  std::vector<std::pair<OpenSpan, Ticks>> ended_elsewhere;  ///< With their ends; not in `nodes`.
};

/// Where a thread is.
struct Whereabouts {
  const Node* node = nullptr;  ///< The innermost that is sure to keep its calls.
  bool is_host_code = true;    ///< It is in no kernel, copy, fence or MPI call.
};

/// Pairs one thread's begins with their ends, and records them in its call tree.
///
/// An "operation" is a kernel, copy, fence or MPI call. Kokkos sends no end for one that throws, so
/// an open operation may be long over. What Kokkos itself raises inside one, a fence or a copy's
/// kernel, nests directly. What the application runs may as well have come after a throw, so it is
/// kept under `Node::unconfirmed` until the operation ends.
///
/// An operation that is still open when its region is popped, or when an older one ends, has thrown
/// or merely overlaps. It is then *detached*: nothing nests under it any more, but its end may
/// come.
///
/// The owning thread is the only writer, and takes no lock while spans nest properly. Other threads
/// read under a sequence counter, and post ends to a mailbox.
class SpanStack {
 public:
  /// Picks a span: by its id, or else the newest of a kind, since the end of a copy or region has
  /// no id.
  struct Query {
    std::optional<std::uint64_t> id;
    Kind kind = Kind::copy;

    bool matches(const OpenSpan& span) const { return id ? span.id == *id : span.kind() == kind; }
  };

  struct Begin {
    SpanKey key;
    std::uint64_t id = 0;
    std::uint32_t device = 0;
    bool recorded = false;    ///< Whether it gets a node.
    std::uint64_t bytes = 0;  ///< Of a copy. For an MPI call, the values that it reduces.
    Ticks when = 0;           ///< 0 for now.
  };

  explicit SpanStack(Recorder& recorder) : tree_(recorder) {
    slots_[0].node = &tree_.root();
    top_ = slots_.data();
  }

  // For the owning thread.

  /// Whether another thread has posted an end, or is waiting to read.
  bool has_cross_thread_requests() const {
    return KP_UNLIKELY(has_requests_.load(std::memory_order_relaxed));
  }
  /// Waits for a reader and applies posted ends. Returns the detached operations that were closed
  /// at their assumed end, because there were too many.
  std::vector<OpenSpan> apply_cross_thread_requests();

  const OpenSpan* top() const {
    const OpenSpan* span = top_;
    return span == slots_.data() ? nullptr : span;
  }
  /// 0 if nothing is open.
  Ticks begin_of_top() const { return top_.get()->begin; }
  const OpenSpan* innermost_region() const;
  std::size_t region_depth() const { return regions_; }

  /// The caller keeps `region_depth` at most one past its limit. The clock is read last.
  void open(const Begin& begin, const Clock& clock) {
    if (operation_depth() != 0) return open_in_operation(begin, clock);
    Node& parent = top_.get()->place();
    open_below(parent, parent, begin, clock);
  }

  /// So that kp's own work just after the `top` began does not count for it.
  void restart_top(Ticks now) { top_.get()->begin = now; }
  /// Calls `visit(const OpenSpan&)` for each that is not detached.
  template <class Visit>
  void for_each_open(Visit visit) const {
    std::for_each(spans_, top_ + 1, visit);
  }
  const Node* newest_node() const { return tree_.newest(); }

  /// `span` is the `top`, and stays readable until the next `open`.
  void close_top(const OpenSpan& span, Ticks end) {
    const Change change(*this);
    pop(span, end);
  }

  /// As `close_top`, unless another thread may have seen the span open and be ending it too.
  ///
  /// That thread sets `has_requests_` and then reads `sequence_`, and this one does the reverse.
  /// All four accesses are sequentially consistent, so at least one of the two sees the other.
  bool close_top_unless_contested(const OpenSpan& span, Ticks end) {
    const Change change(*this, std::memory_order_seq_cst);
    if (has_requests_) return false;
    pop(span, end);
    return true;
  }

  /// Closes any open span, nested or detached.
  void close(std::uint64_t id, Ticks end);

  /// Counts one more call of the innermost region, with no time of its own.
  void count_region_call();

  /// Where an allocation made now belongs. That is never an unconfirmed node, nor below one.
  Node& position() {
    const OpenSpan* span = top();
    if (span == nullptr) return tree_.root();
    const std::size_t operations_below = operation_depth() - (span->kind() == Kind::region ? 0 : 1);
    return operations_below == 0 ? span->place() : position_in_operation();
  }

  /// Adds to a metric at the `position`.
  void add_to_metric(MetricKey key, double amount) { tree_.add_to_metric(position(), key, amount); }

  /// Whose work a GPU is being given now.
  LaunchOrigin origin_of_launch();

  /// Takes back the mark of waste of the `top`.
  void clear_waste_of_top();

  /// The owning thread has ended, so nothing of it still runs.
  void detach_for_good(Ticks now);

  /// A host kernel that was detached might still be running, if its own body popped the region.
  /// The next launch on this thread shows that it is not.
  void forget_detached_host_kernels() {
    if (detached_host_kernels_ == 0) return;
    host_kernels_ += -detached_host_kernels_;
    detached_host_kernels_ = 0;
  }

  // For any thread.

  /// Sends the owner's next event down the general path, which then voids all tickets.
  void request_general_path() { has_requests_ = true; }
  /// Whether nothing is open that other spans could nest in. This takes no lock.
  bool is_empty() const { return top() == nullptr; }
  /// Without the innermost `spans_to_skip`. This takes no lock.
  Whereabouts whereabouts(std::size_t spans_to_skip = 0) const;
  std::optional<OpenSpan> find(const Query& query);
  /// False if the span is no longer open.
  bool post_end(std::uint64_t id, Ticks end);
  /// While the lock is held, no other thread takes an image or posts an end.
  std::unique_lock<ReentrantMutex> exclude_other_threads() { return std::unique_lock(mutex_); }
  /// Null if there is none. The caller holds that lock.
  const PostedEnd* posted_end_of(std::uint64_t id) const;
  int running_host_kernels() const { return std::max(0, host_kernels_ - posted_host_kernels_); }
  /// The owner asks only from a signal handler, if it is in mid-change. One call may then be lost.
  ThreadImage image(bool by_owner);

 private:
  friend class FastPath;

  static constexpr std::uint64_t kinds = 8;
  static constexpr std::uint64_t tickets_in_series = 256 * kinds;
  static_assert(static_cast<std::uint64_t>(Kind::single) < kinds);

  void void_tickets() {
    ticket_series_ += tickets_in_series;
    may_close_waits_fast_ = false;
  }

  std::size_t size() const { return static_cast<std::size_t>(top_ - slots_.data()); }
  /// Detached operations do not count.
  std::size_t operation_depth() const { return size() - regions_; }

  /// Keeps the sequence counter odd while it lives, so that a reader knows to try again. After any
  /// change, the `top` ends on the general path.
  ///
  /// This needs no fence, even on Arm, because all the data are `SingleWriterAtomic`s. A reader
  /// that sees one of their release stores also sees the odd counter that was stored before it, and
  /// its second look at the counter cannot move ahead of its acquire loads.
  class Change {
   public:
    explicit Change(SpanStack& stack, std::memory_order order = std::memory_order_relaxed)
        : sequence_(stack.sequence_), before_(sequence_.load(std::memory_order_relaxed)) {
      sequence_.store(before_ + 1, order);
      stack.fast_id_ = 0;
    }
    ~Change() { sequence_.store(before_ + 2, std::memory_order_release); }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;

   private:
    std::atomic<std::uint64_t>& sequence_;
    std::uint64_t before_;
  };

  struct NewSpan {
    SpanKey key;
    std::uint64_t id;
    std::uint32_t device;
    bool is_host_kernel;
  };

  /// This needs no `Change`: nobody reads the slot until it is the top.
  template <class AnyClock>
  void push(const NewSpan& added, Node& outer, Node* node, const AnyClock& clock) {
    OpenSpan& span = top_[1];
    span.id = added.id;
    span.label = added.key.label;
    span.traits = added.key.traits;
    span.device = added.device;
    span.is_host_kernel = added.is_host_kernel;
    span.outer = &outer;
    span.node = node;
    span.begin = clock.now();
    top_ = &span;
  }

  void open_below(Node& parent, Node& outer, const Begin& begin, const Clock& clock) {
    const Kind kind = begin.key.traits.kind;
    Node* node = begin.recorded ? &tree_.next(parent, begin.key) : nullptr;
    top_[1].bytes = begin.bytes;
    regions_ += kind == Kind::region ? 1 : 0;
    const bool is_host_kernel = is_kernel(kind) && is_host_device(begin.device);
    host_kernels_ += static_cast<int>(is_host_kernel);
    push({begin.key, begin.id, begin.device, is_host_kernel}, outer, node, clock);
    if (begin.when != 0) restart_top(begin.when);
  }
  void open_in_operation(const Begin& begin, const Clock& clock);

  void pop(const OpenSpan& span, Ticks end) {
    release_top(span);
    record(span, end);
    forget(span);
  }

  /// Its end confirms what was recorded inside it.
  void release_top(const OpenSpan& span) {
    Node* unconfirmed = span.unconfirmed;
    release_top_slot();
    if (unconfirmed != nullptr && KP_UNLIKELY(unconfirmed->first_used_child != nullptr))
      tree_.move_children(*unconfirmed, *span.node);
  }

  /// Clearing these here spares the fast path, which never sets them.
  void release_top_slot() {
    OpenSpan& slot = *top_;
    top_ = &slot - 1;
    slot.moved_on_at = 0;
    slot.unconfirmed = nullptr;
    slot.node_if_nested = nullptr;
  }

  /// The parent for a span of the application's that is opened above the lowest `height` ones.
  Node& container_at(std::size_t height) { return container_above(slots_[height]); }
  Node& container_above(OpenSpan& below) {
    if (below.kind() == Kind::region || below.node == nullptr) return below.place();
    Node& unconfirmed = tree_.unconfirmed_child(*below.outer);
    below.unconfirmed = &unconfirmed;
    return unconfirmed;
  }

  void record(const OpenSpan& span, Ticks end) const {
    Node* node = span.node;
    if (node == nullptr) return;
    NodeTree::add_call(*node, ticks_between(span.begin, end));
    if (span.kind() == Kind::copy || span.kind() == Kind::mpi)
      tree_.add_copied_bytes(*node, span.bytes);
  }

  void forget(const OpenSpan& span) {
    if (span.kind() == Kind::region) regions_ = regions_ - 1;
    host_kernels_ += -static_cast<int>(span.is_host_kernel);
  }

  Node& position_in_operation();
  void apply_mailbox();
  void close_nested(std::size_t index, Ticks end);
  void detach_all(Ticks now);
  /// Oldest first, each with the number of regions between it and `lowest`.
  using Operations = std::vector<std::pair<OpenSpan, std::size_t>>;
  Operations take_operations_from(std::size_t lowest, Ticks now);
  void keep_detached(const Operations& operations, std::size_t lowest);
  void erase(std::size_t index);

  template <class Read>
  void read_consistently(Read read);

  NodeTree tree_;
  std::atomic<std::uint64_t> sequence_{0};
  SingleWriterAtomic<OpenSpan*> top_;
  std::uint64_t ticket_series_ = tickets_in_series;
  std::uint64_t fast_id_ = 0;  ///< Of the `top`, while it may end on the fast path. Else 0.
  SingleWriterAtomic<std::size_t> regions_;
  SingleWriterAtomic<int> host_kernels_;
  int detached_host_kernels_ = 0;
  std::atomic<bool> has_requests_{false};
  bool may_close_waits_fast_ = false;  ///< A wait has got a ticket that is still valid.

  /// Guards the next three members.
  ReentrantMutex mutex_;
  std::deque<OpenSpan> detached_;
  std::vector<PostedEnd> mailbox_;
  SingleWriterAtomic<int> posted_host_kernels_;

  /// The first stands for the run, so that the fast path needs no case for an empty stack.
  /// One more is for the folded region, and one for a fast launch, which checks no limit.
  std::array<OpenSpan, limits::region_depth + limits::nested_operations + 3> slots_;
  OpenSpan* const spans_ = &slots_[1];
};

}  // namespace kp
