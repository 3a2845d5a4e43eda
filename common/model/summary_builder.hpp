#pragma once

#include <map>
#include <string>

#include "model/call_tree_builder.hpp"
#include "model/kernel_table.hpp"
#include "model/run_check.hpp"
#include "model/summary.hpp"

namespace kp {

/// Adds up ranks one at a time, so that only one needs to be in memory.
class SummaryBuilder {
 public:
  /// `source` names the file.
  void add(const Profile& profile, const std::string& source);
  void add(const KernelTable& table, const std::string& source);

  /// At least one rank has been added.
  Summary finish() &&;

 private:
  /// Gathers a `RankSpread`, with ranks numbered as they were added.
  class Spread {
   public:
    void add(double seconds, std::size_t input);
    RankSpread over(const std::vector<RankRow>& ranks) const;

   private:
    double min_ = 0;
    double sum_ = 0;
    double max_ = 0;
    std::size_t count_ = 0;
    std::size_t slowest_ = 0;
  };

  struct SpanSum {
    Timing timing;
    Spread spread;
    bool is_type_name = false;
  };
  using SpanSums = std::map<std::pair<std::string, Kind>, SpanSum>;

  std::size_t current_input() const { return summary_.ranks.size() - 1; }
  void add_rank(RankRow rank, TimingMethod timing);
  void add_rows(const std::vector<KernelRow>& rows, SpanSums& sums);
  void add_tree(const CallTree& tree);
  void add_copy(const CallNode& node);
  void add_fence(const CallNode& node, FenceOrigin origin);
  void add_memory(const Profile& profile);
  std::vector<SpanRow> rows_of(const SpanSums& sums, bool kernels) const;
  void finish_ranks();
  void finish_warnings();

  Summary summary_;
  RunCheck run_check_;
  std::size_t profiles_ = 0;
  CallTreeBuilder tree_;
  SpanSums spans_;
  SpanSums sections_;
  std::map<std::string, CopyRow> copies_;
  std::map<std::pair<std::string, FenceOrigin>, FenceRow> fences_;
  std::map<std::string, std::uint64_t> calls_by_reduction_fence_;
  std::map<std::string, MemoryRow> memory_;  ///< Their ranks are numbered as added.
  std::map<std::string, std::pair<std::string, std::size_t>> repairs_;  ///< A message, and ranks.
};

}  // namespace kp
