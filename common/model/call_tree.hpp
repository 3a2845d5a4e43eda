#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kokkos/kokkos_labels.hpp"
#include "kp/kind.hpp"
#include "model/code.hpp"
#include "model/durations.hpp"
#include "model/launch_shapes.hpp"
#include "model/metrics.hpp"
#include "model/slices.hpp"

namespace kp {

/// Some calls, and their time.
struct Timing {
  std::uint64_t calls = 0;
  double seconds = 0;
  double squared_seconds = 0;  ///< The sum of each call's squared duration.
  Durations durations{};       ///< Only for kernels, regions and sections of a detailed profile.

  /// One call, with its duration in the histogram.
  static Timing of_call(double seconds);
  void add_call(double duration);

  Timing& operator+=(const Timing& other) {
    calls += other.calls;
    seconds += other.seconds;
    squared_seconds += other.squared_seconds;
    durations += other.durations;
    return *this;
  }
};

/// Why a copy or fence may be waste. Calls with a mark have a node of their own.
enum class Waste : std::uint8_t {
  none,
  empty_copy,
  copy_onto_itself,
  overwrites_new_view,  ///< Wholly, after Kokkos initialized it and before any kernel ran.
  idle_fence,           ///< The application's, with no kernel or copy since its last.
};

/// Whether such nodes tell what the host did in their parent's own time. They have no calls.
constexpr bool explains_own_time(Kind kind) {
  return kind == Kind::function || kind == Kind::blocked;
}

/// Whether such nodes are what Kokkos knows nothing of, on the host. They have no children.
constexpr bool is_host_leaf(Kind kind) { return kind == Kind::mpi || explains_own_time(kind); }

/// The labels of nodes that explain own time, but are no function of the program.
namespace leaf_label {
constexpr std::string_view blocked = "(blocked)";
constexpr std::string_view waiting_for_core = "(waiting for a core)";
constexpr std::string_view kp_itself = "(kp itself)";
constexpr std::string_view other_functions = "(other functions)";
constexpr std::string_view not_sampled = "(operating system, or not sampled)";
}  // namespace leaf_label

/// All calls of one label along one call path.
struct CallNode {
  std::size_t parent = 0;
  Kind kind = Kind::region;
  /// As Kokkos gave it, or else an encoded `CopyRoute` or `FenceName`. A sampled function's is a
  /// stack of one frame.
  std::string label;
  /// Its `seconds` are always host time: how long the calling thread was in the node, children
  /// included. Its squares and histogram describe the calls as `work_seconds` times them.
  Timing timing;
  Waste waste = Waste::none;
  MetricValues metrics{};  ///< The node's own, without its children's. GPU time is one of them.
  Sites sites{};
  Slices slices{};        ///< In a profile that has them, all nodes' are at one level.
  LaunchShapes shapes{};  ///< Of a GPU kernel.

  std::uint64_t bytes() const { return std::get<std::uint64_t>(metrics[metric::bytes]); }
  double gpu_seconds() const { return to_double(metrics[metric::gpu_seconds]); }
  double launch_seconds() const { return to_double(metrics[metric::launch_seconds]); }
  double gpu_idle_seconds() const { return to_double(metrics[metric::gpu_idle_seconds]); }

  double other_threads_seconds() const { return to_double(metrics[metric::other_threads_seconds]); }

  /// Adds the other's calls, and all that is known of them but its `metrics`, whose keys may be of
  /// another table.
  void add_calls(const CallNode& other) {
    timing += other.timing;
    sites += other.sites;
    slices += other.slices;
    shapes += other.shapes;
  }

  /// The time that a table of kernels shows, and a file stores: GPU time in place of launch time.
  /// A copy keeps its host time, since the host waits for it.
  double work_seconds() const;
  /// The inverse, for a node that has its kind and metrics.
  void set_work_seconds(double seconds);
};

/// Node 0 is the root, which stands for the run. A parent comes before its children.
using CallTree = std::vector<CallNode>;

/// For each node, the indices of its children.
std::vector<std::vector<std::size_t>> children_of(const CallTree& tree);

/// For each node, its metrics merged with those of all nodes below it.
std::vector<MetricValues> metrics_within(const CallTree& tree);

/// Puts all nodes' slices at one level: the lowest at which they are few enough for a small file.
void level_slices(CallTree& tree);

/// A fence inside a deep copy is that copy's, whatever its label. An unnamed one inside a kernel
/// is the back end's.
FenceOrigin fence_origin(const CallTree& tree, std::size_t fence);

/// A node's label as space-time-stack shows it. A copy's is `"to"="from" (TO_SPACE->FROM_SPACE)`.
std::string frame_name(const CallNode& node);

/// As `kp` shows it. A copy's is `to (Space) <- from (Space)`, since that arrow points backwards.
std::string report_name(const CallNode& node);

/// Finds the items of a growing list by name. Names can have thousands of bytes, and a map would
/// keep a second copy of each.
class NameIndex {
 public:
  /// The index of the item for which `is_wanted(index)` holds, or else `next`, which the caller
  /// must then add. `group`, such as a node's parent, tells items of one name apart. `is_wanted`
  /// must check the group and the name too.
  template <class IsWanted>
  std::size_t find_or_add(std::size_t group, std::string_view name, std::size_t next,
                          IsWanted is_wanted) {
    const std::size_t hash = std::hash<std::string_view>{}(name) + group;
    for (auto [entry, end] = index_by_hash_.equal_range(hash); entry != end; ++entry) {
      if (is_wanted(entry->second)) return entry->second;
    }
    index_by_hash_.emplace(hash, next);
    return next;
  }

 private:
  std::unordered_multimap<std::size_t, std::size_t> index_by_hash_;
};

/// Builds a `CallTree` in which each (parent, kind, label, waste) stands once.
class CallTreeBuilder {
 public:
  /// The index of that child, which is added if it is new.
  std::size_t child(std::size_t parent, Kind kind, std::string_view label,
                    Waste waste = Waste::none);

  /// While a vector grows, its old and its new buffer both take memory.
  void reserve(std::size_t nodes) { tree_.reserve(nodes); }

  CallNode& operator[](std::size_t index) { return tree_[index]; }
  CallTree take() { return std::move(tree_); }

 private:
  CallTree tree_{CallNode{}};
  NameIndex index_;
};

}  // namespace kp
