#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "base/likely.hpp"
#include "base/single_writer_atomic.hpp"
#include "kp/kind.hpp"
#include "record/clock.hpp"
#include "record/hash_map.hpp"
#include "record/recorder.hpp"
#include "record/tick_histogram.hpp"

namespace kp {

/// How much of a call a span is.
enum class SpanPart : std::uint8_t {
  whole,
  continuation,  ///< It adds time to the call before it, and is no call of its own.
  launch,        ///< The host's part of a kernel that the GPU times itself.
};

/// All but the label that tells a span from its siblings. It is stored and compared as one word.
struct alignas(4) SpanTraits {
  Kind kind = Kind::region;
  /// How many filters and samplers let it pass. One tree thus serves the tools on both sides.
  std::uint8_t selectors_passed = 0;
  Waste waste = Waste::none;
  SpanPart part = SpanPart::whole;

  bool operator==(const SpanTraits& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }
};

/// The traits that can differ between two fences or copies of one label.
struct SpanMarks {
  Waste waste = Waste::none;
  SpanPart part = SpanPart::whole;
};

struct SpanKey {
  const Label* label = nullptr;
  SpanTraits traits;

  bool operator==(const SpanKey& other) const {
    return label == other.label && traits == other.traits;
  }
};

/// Where the GPU times a kernel, its own records give the durations.
constexpr bool has_durations(SpanTraits traits) {
  return traits.kind != Kind::copy && traits.kind != Kind::fence && traits.part != SpanPart::launch;
}

struct MetricTotal;

struct NodeTotals {
  SingleWriterAtomic<std::uint64_t> calls;
  SingleWriterAtomic<Ticks> ticks;
  SingleWriterAtomic<double> squared_ticks;
  SingleWriterAtomic<std::uint64_t> bytes;

  void add_call(Ticks duration) {
    const auto value = static_cast<double>(static_cast<std::int64_t>(duration));
    calls += 1;
    ticks += duration;
    squared_ticks += value * value;
  }

  void add(const NodeTotals& other) {
    calls += other.calls;
    ticks += other.ticks;
    squared_ticks += other.squared_ticks;
    bytes += other.bytes;
  }
};

/// One call path of one thread. Nodes are never moved or removed. What the fast path needs comes
/// first, in two or three cache lines.
struct Node {
  // For the owning thread alone.
  std::array<Node*, 4> successors{};  ///< The nodes that have come next, the latest first.
  /// Which events may take the fast path to this node, or 0 for none. See `FastPath`.
  std::uint64_t fast_path_ticket = 0;
  const char* label_text = nullptr;  ///< The key's, one load closer.
  std::int32_t calls_until_backtrace = 0;
  bool is_host_kernel = false;  ///< Of those that have the ticket.
  bool is_used = false;         ///< It is in its parent's list of used children.
  bool keeps_durations = false;

  // Fixed before the node is published.
  bool is_unconfirmed = false;  ///< It is its parent's `unconfirmed`.
  Node* parent = nullptr;
  SpanKey key;
  const Node* older = nullptr;
  std::uint32_t number = 0;  ///< Counts its thread's nodes.

  SingleWriterAtomic<bool> was_abandoned;  ///< A span of this node was given up as a parent.
  NodeTotals totals;
  TickHistogram durations;  ///< Of kernels and regions, in a detailed profile.

  // For the owning thread alone.
  MetricTotal* metrics = nullptr;
  /// Holds what the application has run since a kernel or copy began in this node. Only that
  /// operation's end shows that this ran inside it, and not after it threw.
  Node* unconfirmed = nullptr;
  /// The children that were used since `move_children` last emptied this node. An unconfirmed node
  /// collects the children of all kernels beside it, and each kernel's end must visit only its own.
  Node* first_used_child = nullptr;
  Node* next_used_sibling = nullptr;

  /// The fence of a kernel or copy would only repeat that one's place in the source.
  bool has_own_place() const {
    return key.traits.kind != Kind::fence || parent->key.traits.kind == Kind::region;
  }
};

/// What a source has measured of one metric at one node, without the node's children.
struct MetricTotal {
  const Node* node = nullptr;
  MetricKey key;
  SingleWriterAtomic<double> amount;
  const MetricTotal* older = nullptr;
  MetricTotal* next_of_node = nullptr;
};

/// One thread's call tree. Only that thread changes it; any thread may walk it from `newest`.
class NodeTree {
 public:
  explicit NodeTree(Recorder& recorder);

  Node& root() const { return *root_; }
  const Node* newest() const { return newest_; }
  const MetricTotal* newest_metric() const { return newest_metric_; }
  std::size_t size() const { return size_; }

  /// Programs repeat their order of events, so the next span is likely to be one that has followed
  /// the last span before. One guess would fail after a loop, a branch, or a span that several
  /// places share, such as the fence of a new View. So there are a few. Null if none `fits`.
  template <class Fits>
  Node* predict(Fits fits) const {
    const auto& successors = previous_->successors;
    if (KP_LIKELY(fits(*successors[0]))) return successors[0];
    for (std::size_t index = 1; index < successors.size(); ++index) {
      if (fits(*successors[index])) return &expect_next(*successors[index]);
    }
    return nullptr;
  }
  void follow_prediction(Node& predicted) { previous_ = &predicted; }

  /// As `child`, but first tries the predicted node.
  Node& next(Node& parent, SpanKey key) {
    Node* node = previous_->successors[0];
    if (KP_UNLIKELY(node->parent != &parent || !(node->key == key)))
      node = &expect_next(child(parent, key));
    return enter(*node);
  }

  /// As `next`, for the predicted node or the sibling that differs from it only in its marks.
  Node& next_like(Node& predicted, SpanMarks marks) {
    const SpanTraits& traits = predicted.key.traits;
    if (KP_LIKELY(traits.waste == marks.waste && traits.part == marks.part))
      return enter(predicted);
    return next_sibling(predicted, marks);
  }

  /// Past the limit on call paths, a new label is folded. A known one keeps its name: in its place
  /// while a reserve lasts, and then below one folded region at the top.
  Node& child(Node& parent, SpanKey key);

  Node& unconfirmed_child(Node& parent) {
    if (KP_UNLIKELY(parent.unconfirmed == nullptr)) parent.unconfirmed = &append(&parent, {}, true);
    return *parent.unconfirmed;
  }

  /// Lets `move_children` find the node. `next` and `child` do this for the node that they return.
  static void mark_used(Node& node);

  static void add_call(Node& node, Ticks duration) {
    node.totals.add_call(duration);
    if (node.keeps_durations) node.durations.add(duration);
  }
  void add_copied_bytes(Node& node, std::uint64_t bytes) const {
    if (detailed_) node.totals.bytes += bytes;
  }

  /// `node` is never moved: it is neither unconfirmed nor below such a node.
  void add_to_metric(Node& node, MetricKey key, double amount);

  /// Adds all that is recorded below `from` to the same paths below `to`, and clears it.
  void move_children(Node& from, Node& to);

 private:
  static constexpr std::size_t nodes_in_block = 64;

  using Edge = std::pair<const Node*, SpanKey>;
  struct Edges {
    static Edge of(const Edge& edge) { return edge; }
    static Edge of(const Node* node) { return {node->parent, node->key}; }
    static std::size_t hash(const Edge& edge) {
      return AddressHash{}(edge.first) * 3 + AddressHash{}(edge.second.label);
    }
  };

  /// Moves the node to the front of the last one's successors. A new one pushes out the oldest.
  Node& expect_next(Node& node) const {
    Node* displaced = &node;
    for (Node*& successor : previous_->successors) {
      std::swap(displaced, successor);
      if (displaced == &node) break;
    }
    return node;
  }

  Node& enter(Node& node) {
    if (KP_UNLIKELY(!node.is_used)) mark_used(node);
    follow_prediction(node);
    return node;
  }

  Node& next_sibling(Node& node, SpanMarks marks);
  Node* stand_in_for(Node& parent, SpanKey key);
  Node& append(Node* parent, const SpanKey& key, bool is_unconfirmed);

  Recorder& recorder_;
  const bool detailed_ = recorder_.detailed;
  /// Side by side, a step's nodes need fewer entries of the processor's TLB than strewn over the
  /// heap.
  std::deque<std::array<Node, nodes_in_block>> blocks_;
  ItemIndex<Node, Edges> child_by_edge_;
  std::vector<bool> has_node_by_label_id_;
  SingleWriterAtomic<const Node*> newest_;
  SingleWriterAtomic<std::size_t> size_;
  std::deque<MetricTotal> metrics_;
  SingleWriterAtomic<const MetricTotal*> newest_metric_;
  Node* root_;
  Node* previous_;
};

}  // namespace kp
