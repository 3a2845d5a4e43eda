#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kp/kind.hpp"

namespace kp {

struct Timing {
  std::uint64_t calls = 0;
  double seconds = 0;
  double squared_seconds = 0;  ///< The sum of each call's squared duration.

  Timing& operator+=(const Timing& other) {
    calls += other.calls;
    seconds += other.seconds;
    squared_seconds += other.squared_seconds;
    return *this;
  }
};

/// All calls of one label along one call path. Times include the children's.
struct CallNode {
  std::size_t parent = 0;
  Kind kind = Kind::region;
  std::string label;  ///< As Kokkos gave it; for a copy, an encoded `CopyRoute`.
  Timing timing;
};

/// Node 0 is the root, which stands for the run. A parent comes before its children.
using CallTree = std::vector<CallNode>;

struct Allocation {
  std::string label;
  std::uint64_t bytes = 0;
  std::uint64_t address = 0;
  std::size_t made_in = 0;  ///< A node of the call tree.
};

struct MemorySpace {
  std::string name;
  std::uint64_t peak_bytes = 0;
  std::vector<Allocation> at_peak;  ///< Live when the peak was first reached; largest first.
};

/// What was recorded of a run, as plain data. Parts that no tool asked for are empty.
struct Profile {
  double seconds = 0;
  CallTree tree{CallNode{}};
  /// By `space_family`. The peak of a family is not the sum of the peaks of its spaces.
  std::vector<MemorySpace> memory_families;
  std::uint64_t process_peak_kb = 0;
};

}  // namespace kp
