#pragma once

#include <string>
#include <vector>

#include "cli/reports/reports.hpp"

namespace kp {

constexpr std::size_t no_limit = SIZE_MAX;

/// How much of each part is shown. One screen starts from these, and tightens them until it fits.
struct PartLimits {
  std::size_t kernels = 12;  ///< With the MPI calls and host functions.
  std::size_t regions = 4;
  std::size_t spaces = 4;
  std::size_t views = 4;  ///< The rows for each space.
  std::size_t metrics = 5;
  std::size_t findings = 5;     ///< Those with their advice. The other sorts get a line each.
  std::size_t prose_lines = 4;  ///< For each warning, and each piece of advice.
  std::size_t traffic_tables = 1;
  std::size_t idle_rows = 5;
  std::size_t kernel_limits = 5;
};

constexpr PartLimits no_limits{no_limit, no_limit, no_limit, no_limit, no_limit,
                               no_limit, no_limit, no_limit, no_limit, no_limit};

/// Such as `solver.cpp:12 in solve`.
std::string place_text(const SourceLine& place, bool with_folders);

/// Draws the parts of a report, each within its limit.
class ReportParts {
 public:
  ReportParts(TextPage& page, const Summary& summary, const ReportView& view,
              const PartLimits& limits)
      : page_(page), summary_(summary), view_(view), limits_(limits) {}

  void heading();
  void time();
  /// The calls that take a real share of the run, or all, or those that match and their callers.
  void call_tree();
  void spans(const std::string& title, const std::vector<JobRow>& spans, std::size_t limit);
  void host_functions(std::size_t limit);
  void source_lines();
  void launch_shapes();
  void kernel_limits();
  void energy_line();
  void energy();
  void thread_efficiencies();
  void memory();
  void traffic();
  void copies();
  void fences();
  void views();
  void dual_views();
  /// Each GPU and its streams, on the average rank that used it.
  void streams();
  void ranks();
  /// The total of each custom metric.
  void metric_totals();
  /// For each custom metric, the rows that have it.
  void metric_rows();
  void findings(const std::vector<Finding>& findings);

 private:
  bool has_ranks() const { return summary_.rank_count() > 1; }
  const char* time_heading() const { return has_ranks() ? "mean" : "time"; }
  const char* unfreed_heading() const { return summary_.complete ? "never freed" : "still live"; }
  std::string titled(const std::string& title, std::size_t shown, std::size_t all) const;
  std::string share_of_run(double seconds) const;

  std::string metric_text(const MetricRow& metric, const MetricValues& values) const;
  const char* how_merged(const Metric& metric) const;

  /// For the column `error_heading`. Both are empty unless GPU times are estimates.
  std::string gpu_error_text(const MetricValues& values) const;
  std::string busy_error_text(double seconds) const {
    return summary_.has_gpu_estimates() ? error_text(summary_.devices.busy_margin_seconds, seconds)
                                        : "";
  }
  static constexpr const char* error_heading = "error";
  std::string estimated(const std::string& title) const {
    return summary_.has_gpu_estimates() ? title + ", estimated" : title;
  }

  TableRow time_head(const std::string& title) const;
  TableRow time_row(const std::string& name, const Spread& seconds) const;
  TableRow with_known_cells(TableRow spread) const;
  TableRow tally_head(const std::string& title, std::vector<std::string> more) const;
  TableRow tally_row(const std::string& name, const Timing& tally,
                     std::vector<std::string> more) const;
  TableRow mean_row(const std::string& name, double sum) const;
  void gpu_limits();
  void budget();
  void gpu_budget();
  void host_waits();
  void sites_of(const Finding& finding);
  void add_space(const MemoryRow& row, std::vector<TableRow>& rows) const;

  TextPage& page_;
  const Summary& summary_;
  const ReportView& view_;
  PartLimits limits_;
};

}  // namespace kp
