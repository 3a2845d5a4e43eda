#pragma once

#include <optional>
#include <string>

#include "model/call_tree_builder.hpp"
#include "model/kernel_table.hpp"

namespace kp {

/// `profile` as a merge of one rank, unless it is merged already. `source` names the rank.
Profile as_merged(Profile profile, const std::string& source);
/// Likewise for a timer file, as rank 0. The tree has its kernels, below the root.
Profile as_merged(const KernelTable& table, const std::string& source);

/// The one way in which ranks are merged, inside a job and by `kp report`. The result depends
/// neither on the order of the parts nor on their grouping.
class ProfileSum {
 public:
  /// `part` has its `merged`, and no rank of an earlier part.
  void add(const Profile& part);

  /// At least one part has been added.
  Profile finish() &&;

 private:
  void add_tree(const CallTree& tree);
  void add_memory(const Profile& part);
  void add_process_peak(const Profile& part);
  void add_repairs(const Profile& part);
  void add_ranks(const MergedRanks& part);

  Profile sum_;
  MergedRanks ranks_;
  CallTreeBuilder tree_;
  std::map<std::string, MemorySpace> memory_;
  std::map<std::string, RepairNote> repairs_;
};

}  // namespace kp
