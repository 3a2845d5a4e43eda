// The outputs of `kp`. Each is a function of a summary, a comparison or a scaling study.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/analysis/comparison.hpp"
#include "cli/analysis/findings/findings.hpp"
#include "cli/analysis/scaling.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

struct ReportView {
  bool tree = false;
  bool all = false;
  /// If set, every row whose full name it accepts is shown, and no other.
  std::function<bool(const std::string&)> match;
  std::size_t ignored = 0;  ///< How many findings the user has silenced.

  bool fits_one_screen() const { return !tree && !all && !match; }
  bool accepts(const std::string& name) const { return !match || match(name); }
};

std::string to_report_text(const Summary& summary, const std::vector<Finding>& findings,
                           const ReportView& view, const TextStyle& style);

/// Every row, under the keys that docs/kp.md lists.
std::string to_report_json(const Summary& summary, const std::vector<Finding>& findings);

/// The page of docs/html-report.md: one file in UTF-8, which makes no request.
std::string to_html(const Summary& summary, const std::vector<Finding>& findings);

/// Unless `all`, only the largest changes of each sort, and none that is noise.
std::string to_diff_text(const Comparison& comparison, bool all, const TextStyle& style);
/// The same tables, in GitHub's Markdown.
std::string to_diff_markdown(const Comparison& comparison, bool all, bool full_names);
/// Every row, under the keys that docs/comparing.md lists.
std::string to_diff_json(const Comparison& comparison);

/// Unless `all`, only the longest kernels.
std::string to_scale_text(const Scaling& scaling, bool all, const TextStyle& style);
std::string to_scale_json(const Scaling& scaling);
/// A line for each row in each run.
std::string to_scale_csv(const Scaling& scaling);
/// One file with plots and tables, which has no script and makes no request.
std::string to_scale_html(const Scaling& scaling);

/// One table of the kernels, regions, sections, copies, fences and memory peaks.
std::string to_csv(const Summary& summary);

/// For flame graph programs: a line `outer;inner <nanoseconds>` for each call path's own time on
/// the average rank.
std::string to_folded(const Summary& summary);

/// The average rank's call tree, as a sampled profile in speedscope's own format.
std::string to_speedscope(const Summary& summary);

/// The same tree as pprof's protocol buffer, which pprof also reads without gzip.
std::string to_pprof(const Summary& summary);

/// The same tree as JSON for Hatchet's `GraphFrame.from_literal`.
std::string to_hatchet(const Summary& summary);

}  // namespace kp
