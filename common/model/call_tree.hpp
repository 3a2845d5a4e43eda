#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kokkos/fence_label.hpp"
#include "kp/kind.hpp"
#include "model/durations.hpp"

namespace kp {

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

/// What a node gains where the GPU timed its own work. The `Timing` of a kernel that ran there is
/// then the GPU's, and that of a copy is still the host's.
struct DeviceTime {
  double seconds = 0;  ///< Of the work that the node itself launched, without its children's.
  double launch_seconds = 0;  ///< A kernel's time on the host.

  DeviceTime& operator+=(const DeviceTime& other) {
    seconds += other.seconds;
    launch_seconds += other.launch_seconds;
    return *this;
  }
};

/// All calls of one label along one call path. Times include the children's.
struct CallNode {
  std::size_t parent = 0;
  Kind kind = Kind::region;
  std::string label;  ///< As Kokkos gave it, or else an encoded `CopyRoute` or `FenceName`.
  Timing timing;
  Waste waste = Waste::none;
  std::uint64_t bytes = 0;  ///< Copied, in a detailed profile.
  DeviceTime device{};

  void add_figures(const CallNode& other);
};

/// Node 0 is the root, which stands for the run. A parent comes before its children.
using CallTree = std::vector<CallNode>;

/// For each node, the indices of its children.
std::vector<std::vector<std::size_t>> children_of(const CallTree& tree);

/// A fence inside a deep copy is that copy's, whatever its label. An unnamed one inside a kernel
/// is the back end's.
FenceOrigin fence_origin(const CallTree& tree, std::size_t fence);

/// A node's label as space-time-stack shows it. A copy's is `"to"="from" (TO_SPACE->FROM_SPACE)`.
std::string frame_name(const CallNode& node);

/// As `kp` shows it. A copy's is `to (Space) <- from (Space)`, since that arrow points backwards.
std::string report_name(const CallNode& node);

}  // namespace kp
