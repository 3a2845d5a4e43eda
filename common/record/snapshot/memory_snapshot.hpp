#pragma once

#include <functional>

#include "model/profile.hpp"
#include "record/memory_ledger.hpp"

namespace kp {

/// Gives the index in the profile's tree of a recorded node, which is added if need be.
using PlaceNode = std::function<std::size_t(const Node&)>;

/// Turns the ledger's image into the memory parts of a profile, in two steps because the first may
/// add nodes to the tree that the second reads.
class MemoryProfileBuilder {
 public:
  MemoryProfileBuilder(const MemoryLedger::Image& ledger, const PlaceNode& place);

  /// `profile` has its tree and its metadata.
  void add_to(Profile& profile, double seconds_per_tick) &&;

 private:
  const MemoryLedger::Image& ledger_;
  std::vector<MemoryFamily> families_;
  std::vector<std::size_t> peak_nodes_;  ///< By space.
};

}  // namespace kp
