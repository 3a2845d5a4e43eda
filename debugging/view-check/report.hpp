#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "view-check/launches.hpp"
#include "view-check/live_views.hpp"

namespace kp::view_check {

/// Tells the user of the findings, on stderr. One thread at a time may use it.
class Report {
 public:
  Report(const Options& options, const CallStacks& stacks, const PoisonSources& sources);

  /// Prints the first finding of each fault at once. So an infinity that is there on purpose does
  /// not hide the first NaN.
  void add(const std::vector<Finding>& findings, const Interval& interval);

  bool is_empty() const { return spread_.empty(); }

  /// Prints the Views in the order in which the faults reached them.
  void print_spread() const;

 private:
  /// The first finding of one fault in the Views of one label.
  struct Arrival {
    Finding finding;
    std::string writer;
    std::uint64_t most_values = 0;
  };

  std::string first_text(const Finding& finding, const Interval& interval) const;
  std::string narrowing_text(const Interval& interval) const;

  const Options& options_;
  const CallStacks& stacks_;
  const PoisonSources& sources_;
  std::string heading_;
  bool is_rank_;
  std::array<bool, fault_count> is_printed_{};
  std::vector<Arrival> spread_;
  std::map<std::tuple<std::string, std::string, Fault>, std::size_t> rows_;  ///< Into `spread_`.
  bool has_more_rows_ = false;
};

}  // namespace kp::view_check
