#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/system/thread_sampler.hpp"
#include "base/system/thread_usage.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// What one thread did between its kernels, copies, fences and MPI calls: the functions that were
/// sampled, and the time in which it did not run. The caller locks.
class HostLedger {
 public:
  /// The region, which is null for a function past the limit, and the leaf's kind and label.
  using Key = std::tuple<const Node*, Kind, std::string>;
  struct Leaf {
    double seconds = 0;
    Slices slices;
  };
  using Leaves = std::map<Key, Leaf>;
  using SamplesByAddress = std::unordered_map<std::uintptr_t, std::uint64_t>;

  /// Both happened in the period, at unknown times.
  void add_gap(const Node* region, ThreadUsage::Gap gap, Period period);
  void add_samples(const Node* region, const std::string& function, double seconds, Period period);

  /// Takes in the sampler's new samples, before its buffer fills.
  void collect(ThreadSampler& sampler);
  /// Those that were collected, and belong to wherever the thread has been since its last event.
  SamplesByAddress take_samples() { return std::exchange(unplaced_, {}); }

  Leaves take_leaves() && { return std::move(leaves_); }

 private:
  void add(const Node* node, Kind leaf_kind, std::string_view name, double seconds, Period period);

  Leaves leaves_;
  std::size_t function_leaves_ = 0;
  SamplesByAddress unplaced_;
};

}  // namespace kp
