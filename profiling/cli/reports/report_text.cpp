// Which parts a report has, and how they are made to fit one screen.
#include "cli/reports/reports.hpp"

#include <array>
#include <utility>

#include "cli/analysis/short_names.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {
namespace {

constexpr std::size_t screen_lines = 40;

/// Gives up the row that is missed least. False if there is none left to give up.
bool tighten(PartLimits& limits, bool has_budget) {
  // The budget has the time in copies and fences already.
  if (has_budget && std::exchange(limits.traffic_tables, 0) > 0) return true;
  constexpr std::array<std::pair<std::size_t PartLimits::*, std::size_t>, 25> floors{
      {{&PartLimits::kernels, 8},       {&PartLimits::regions, 3},
       {&PartLimits::findings, 3},      {&PartLimits::views, 2},
       {&PartLimits::idle_rows, 4},     {&PartLimits::kernels, 6},
       {&PartLimits::kernel_limits, 4}, {&PartLimits::findings, 2},
       {&PartLimits::regions, 0},       {&PartLimits::views, 1},
       {&PartLimits::spaces, 2},        {&PartLimits::findings, 1},
       {&PartLimits::kernels, 3},       {&PartLimits::kernel_limits, 3},
       {&PartLimits::metrics, 1},       {&PartLimits::views, 0},
       {&PartLimits::prose_lines, 2},   {&PartLimits::traffic_tables, 0},
       {&PartLimits::idle_rows, 2},     {&PartLimits::metrics, 0},
       {&PartLimits::prose_lines, 1},   {&PartLimits::spaces, 1},
       {&PartLimits::idle_rows, 0},     {&PartLimits::kernel_limits, 2},
       {&PartLimits::findings, 0}}};
  for (const auto& [limit, floor] : floors) {
    if (limits.*limit <= floor) continue;
    --(limits.*limit);
    return true;
  }
  return false;
}

/// Kernels, MPI calls and host functions compete for `limit` rows by their time, and the table with
/// the most time comes first.
void add_longest_rows(ReportParts& parts, const Summary& summary, std::size_t limit) {
  constexpr double least_share_outside_kernels = 0.02;
  struct Table {
    const char* title;
    const std::vector<JobRow>* rows;
    double seconds = 0;
    std::size_t shown = 0;
  };
  std::vector<Table> tables{{"Kernels", &summary.kernels},
                            {"MPI calls", &summary.mpi_calls},
                            {nullptr, &summary.host_functions}};
  std::vector<std::pair<double, Table*>> candidates;
  for (Table& table : tables) {
    // Another table takes three lines for its first row.
    const bool is_further = table.rows != &summary.kernels && !table.rows->empty();
    const double highest_claim = is_further ? table.rows->front().timing.seconds / 3 : HUGE_VAL;
    for (const JobRow& row : *table.rows) {
      table.seconds += row.timing.seconds;
      if (table.rows == &summary.kernels ||
          row.timing.seconds >= least_share_outside_kernels * summary.seconds)
        candidates.emplace_back(std::min(row.timing.seconds, highest_claim), &table);
    }
  }
  sort_largest_first(candidates, [](const auto& candidate) { return candidate.first; });
  candidates.resize(std::min(limit, candidates.size()));
  for (const auto& [seconds, table] : candidates) ++table->shown;
  sort_largest_first(tables, [](const Table& table) { return table.seconds; });
  for (const Table& table : tables) {
    const std::size_t rows = limit == no_limit ? no_limit : table.shown;
    table.title != nullptr ? parts.spans(table.title, *table.rows, rows)
                           : parts.host_functions(rows);
  }
}

void add_tables(ReportParts& parts, const Summary& summary, const ReportView& view,
                const PartLimits& limits) {
  const bool is_long = !view.fits_one_screen();
  add_longest_rows(parts, summary, limits.kernels);
  parts.kernel_limits();
  if (is_long) parts.launch_shapes();
  if (is_long) parts.thread_efficiencies();
  parts.spans("Regions", summary.regions, limits.regions);
  if (is_long) parts.spans("Sections", summary.section_rows, no_limit);
  parts.memory();
  if (is_long) parts.views();
  if (is_long) parts.dual_views();
  if (!view.match) parts.traffic();
  if (is_long) parts.copies();
  if (is_long) parts.fences();
  if (is_long) parts.source_lines();
  if (!view.match) parts.metric_totals();
  if (is_long) parts.metric_rows();
  if (is_long && !view.match) parts.energy();
  if (is_long && !view.match) parts.streams();
  if (is_long && !view.match) parts.ranks();
}

}  // namespace

std::string to_report_text(const Summary& summary, const std::vector<Finding>& findings,
                           const ReportView& view, const TextStyle& style) {
  const KernelNames names{&summary};
  for (PartLimits limits = view.fits_one_screen() ? PartLimits{} : no_limits;;) {
    TextPage page(style, &names);
    ReportParts parts(page, summary, view, limits);
    parts.heading();
    parts.time();
    const std::size_t lines_before_rows = page.lines();
    if (view.tree) {
      parts.call_tree();
    } else {
      add_tables(parts, summary, view, limits);
      parts.findings(findings);
    }
    if (view.match && page.lines() == lines_before_rows) {
      page.gap();
      page.paragraph("", "No name matches the pattern.");
    }
    // The caller adds a gap and a line on what to type next.
    const bool is_too_long = view.fits_one_screen() && page.lines() + 2 > screen_lines;
    if (!is_too_long || !tighten(limits, summary.accounting.has_any())) return page.text();
  }
}

}  // namespace kp
