#pragma once

#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// Something that the application could do better. docs/findings.md gives each rule.
struct Finding {
  std::string id;
  std::string subject;  ///< The full name of the View, kernel, region or fence.
  /// What was seen, and then what to do about it. Neither repeats the subject, so that a report may
  /// shorten that. Each is one or more sentences.
  std::string evidence;
  std::string remedy;
  double seconds = 0;            ///< What it costs the average rank.
  std::uint64_t bytes = 0;       ///< For a leak, summed over the ranks.
  std::vector<SiteRow> sites{};  ///< Where in the program the subject is used.

  std::string advice() const { return evidence + ' ' + remedy; }
};

/// The costliest first: by time, then leaks by size. A clean program has none.
std::vector<Finding> find_findings(const Summary& summary);

/// In imbalance.cpp and slowdown.cpp.
std::vector<Finding> find_imbalance(const Summary& summary);
std::vector<Finding> find_slowdowns(const Summary& summary);

}  // namespace kp
