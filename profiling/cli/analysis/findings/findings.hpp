#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "cli/analysis/short_names.hpp"
#include "cli/analysis/summary.hpp"

namespace kp {

constexpr std::array<std::string_view, 19> finding_ids{"blocking-reduction",
                                                       "far-from-limit",
                                                       "gpu-idle",
                                                       "host-code",
                                                       "idle-fence",
                                                       "leak",
                                                       "low-parallelism",
                                                       "needless-initialization",
                                                       "oversubscribed",
                                                       "pageable-copy",
                                                       "poor-tile",
                                                       "rank-imbalance",
                                                       "repeated-allocation",
                                                       "slowdown",
                                                       "small-copies",
                                                       "thread-imbalance",
                                                       "tiny-kernels",
                                                       "unlabelled-kernels",
                                                       "useless-copy"};

/// Something that the application could do better. docs/findings.md gives each rule.
struct Finding {
  std::string id;
  std::string subject;  ///< The full name of the View, kernel, region or fence.
  /// What was seen, and then what to do about it. Neither repeats the subject, so that a report may
  /// shorten that. Each is one or more sentences.
  std::string evidence;
  std::string remedy;
  double seconds = 0;            ///< What the remedy would save the average rank. 0 if unknown.
  std::uint64_t bytes = 0;       ///< For a leak, summed over the ranks.
  std::vector<SiteRow> sites{};  ///< Where in the program the subject is used.
  bool is_upper_bound = false;   ///< The remedy may save much less than `seconds`.

  std::string advice() const { return evidence + ' ' + remedy; }
};

/// The costliest first: by time, then leaks by size. A clean program has none.
std::vector<Finding> find_findings(const Summary& summary);

/// Findings that the user knows of, and does not want to see again.
struct IgnoredFindings {
  /// From `ID` or `ID:SUBJECT`. Throws a message for the user if there is no such id.
  explicit IgnoredFindings(std::string_view text);

  /// The subject may be its full name, or the name that a report shows.
  bool covers(const Finding& finding, const KernelNames& names) const;

  std::string id;
  std::optional<std::string> subject;
};

}  // namespace kp
