#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <vector>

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
  std::vector<NodeImage> nodes;                             ///< Those with calls, newest first.
  std::vector<OpenSpan> open;                               ///< Newest first.
  std::vector<std::pair<OpenSpan, Ticks>> ended_elsewhere;  ///< With their ends; not in `nodes`.
};

/// Pairs one thread's begins with their ends, and records them in its call tree.
///
/// An "operation" is a kernel, copy or fence. One that is still open when its region is popped, or
/// when an older one ends, has thrown or merely overlaps. It is then *detached*: nothing nests
/// under it any more, but its end may still come.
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

  explicit SpanStack(Recorder& recorder) : tree_(recorder) {}

  // For the owning thread.

  /// Whether `attend` must be called before anything else.
  bool needs_attention() const { return needs_attention_; }
  /// Waits for a reader and applies posted ends. Returns the detached operations that were closed
  /// at their assumed end, because there were too many.
  std::vector<OpenSpan> attend();

  const OpenSpan* top() const {
    const std::size_t size = size_;
    return size == 0 ? nullptr : &spans_[size - 1];
  }
  const OpenSpan* innermost_region() const;
  std::size_t region_depth() const { return regions_; }

  /// The caller keeps `region_depth` at most one past its limit. The clock is read last.
  void open(SpanKey key, std::uint64_t id, std::uint32_t device, std::uint64_t bytes, bool recorded,
            const Clock& clock);

  /// Whether only regions are open, and nothing is pending. Else a launch must go through `open`.
  bool is_ready_for_launch() const {
    return size_ == regions_ && !needs_attention_ && detached_host_kernels_ == 0;
  }

  /// The node for a kernel that comes as it did the last time, if the stack is ready. Else null.
  Node* node_of_usual_launch(SpanTraits traits, const char* label) {
    if (!is_ready_for_launch()) return nullptr;
    const std::size_t height = size_;
    return tree_.repeat(height == 0 ? &tree_.root() : spans_[height - 1].node.get(), traits, label);
  }

  /// The stack is ready, and no tool records kernels or regions.
  void open_unrecorded_launch(SpanKey key, std::uint64_t id, std::uint32_t device,
                              const Clock& clock) {
    const Change change(*this);
    push(key, tree_.root(), nullptr, id, device, is_host_device(device), clock);
  }

  void open_usual_launch(Node& node, std::uint64_t id, std::uint32_t device, const Clock& clock) {
    const Change change(*this);
    push(node.key, *node.parent, &node, id, device, is_host_device(device), clock);
  }

  /// `span` is the `top`, and stays readable until the next `open`.
  void close_top(const OpenSpan& span, Ticks end) {
    const Change change(*this);
    size_ = size_ - 1;
    if (span.inner != nullptr) tree_.move_children(*span.inner, *span.node);
    record(span, end);
    forget(span);
  }

  /// Closes any open span, nested or detached.
  void close(std::uint64_t id, Ticks end);

  /// Counts one more call of the innermost region, with no time of its own.
  void count_region_call();

  /// Where an allocation made now belongs. That is never a provisional node, nor below one.
  const Node& position() {
    const OpenSpan* span = top();
    if (span == nullptr) return tree_.root();
    const std::size_t operations_below = size_ - regions_ - (span->kind() == Kind::region ? 0 : 1);
    return operations_below == 0 ? span->place() : position_in_operation();
  }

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

  /// Whether nothing is open that other spans could nest in. This takes no lock.
  bool is_empty() const { return size_ == 0; }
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
  /// Keeps the sequence counter odd while it lives.
  class Change {
   public:
    explicit Change(SpanStack& stack) : sequence_(stack.sequence_), before_(sequence_) {
      sequence_ = before_ + 1;
    }
    ~Change() { sequence_ = before_ + 2; }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;

   private:
    SingleWriterAtomic<std::uint64_t>& sequence_;
    std::uint64_t before_;
  };

  void push(SpanKey key, Node& outer, Node* node, std::uint64_t id, std::uint32_t device,
            bool is_host_kernel, const Clock& clock) {
    const std::size_t height = size_;
    OpenSpan& span = spans_[height];
    span.id = id;
    span.label = key.label;
    span.traits = key.traits;
    span.device = device;
    span.is_host_kernel = is_host_kernel;
    span.superseded = 0;
    span.outer = &outer;
    span.node = node;
    span.inner = nullptr;
    span.if_nested = nullptr;
    host_kernels_ += is_host_kernel ? 1 : 0;
    span.begin = clock.now();
    size_ = height + 1;  // Last, so that a signal handler never sees half a span.
  }

  /// The parent for a span that is opened above the lowest `height` ones.
  Node& container_at(std::size_t height);

  void record(const OpenSpan& span, Ticks end) const {
    if (Node* node = span.node) tree_.add_call(*node, ticks_between(span.begin, end), span.bytes);
  }

  void forget(const OpenSpan& span) {
    if (span.kind() == Kind::region) --regions_;
    host_kernels_ += span.is_host_kernel ? -1 : 0;
  }

  const Node& position_in_operation();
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
  SingleWriterAtomic<std::uint64_t> sequence_;
  SingleWriterAtomic<std::size_t> size_;
  std::size_t regions_ = 0;
  SingleWriterAtomic<int> host_kernels_;
  int detached_host_kernels_ = 0;
  SingleWriterAtomic<bool> needs_attention_;

  /// Guards the next three members.
  ReentrantMutex mutex_;
  std::deque<OpenSpan> detached_;
  std::vector<PostedEnd> mailbox_;
  SingleWriterAtomic<int> posted_host_kernels_;

  std::array<OpenSpan, limits::region_depth + 1 + limits::nested_operations> spans_;
};

}  // namespace kp
