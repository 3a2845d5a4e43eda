#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "cli/analysis/run_check.hpp"
#include "cli/analysis/select.hpp"
#include "cli/analysis/summary.hpp"
#include "model/profile_sum.hpp"

namespace kp {

/// Adds up files one at a time, so that only one needs to be in memory. They may be of any runs.
/// Whether they make one whole run is noted first. Then each is cut by `select`, and merged.
class SummaryBuilder {
 public:
  explicit SummaryBuilder(Selection selection = {}) : selection_(std::move(selection)) {}

  /// `source` names the file. A merged profile keeps the names that it has for its ranks.
  void add(Profile profile, const std::string& source);
  void add(JobProfile job, const std::string& source);
  void add(const KernelTable& table, const std::string& source);

  /// Gives the merged profile its source lines, and returns warnings.
  using Resolve = std::function<std::vector<std::string>(Measurements&)>;

  /// At least one file has been added.
  Summary finish(const Resolve& resolve = {}) &&;

 private:
  int take_free_rank(int wanted);
  void count_file(const MetricTable& metrics);

  Selection selection_;
  ProfileSum sum_;
  std::vector<InterruptedRank> interrupted_;
  RunCheck run_check_;
  std::set<int> taken_ranks_;
  int lowest_free_rank_ = 0;
  std::size_t files_ = 0;
  std::map<std::string, std::size_t> files_by_metric_;
};

}  // namespace kp
