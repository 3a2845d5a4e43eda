// Which parts a report has, and how they are made to fit one screen.
#include "cli/reports/reports.hpp"

#include <array>
#include <utility>

#include "cli/analysis/short_names.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {
namespace {

constexpr std::size_t screen_lines = 40;

PartLimits loosest_limits() {
  PartLimits limits;
  limits.kernels = 12;
  limits.regions = 4;
  limits.spaces = 4;
  limits.views = 4;
  limits.metrics = 5;
  limits.findings = 5;
  limits.prose_lines = 4;
  return limits;
}

/// Gives up the row that is missed least. False if there is none left to give up.
bool tighten(PartLimits& limits) {
  constexpr std::array<std::pair<std::size_t PartLimits::*, std::size_t>, 17> floors{
      {{&PartLimits::kernels, 8},
       {&PartLimits::regions, 3},
       {&PartLimits::findings, 3},
       {&PartLimits::views, 2},
       {&PartLimits::kernels, 6},
       {&PartLimits::findings, 2},
       {&PartLimits::regions, 0},
       {&PartLimits::views, 1},
       {&PartLimits::spaces, 2},
       {&PartLimits::findings, 1},
       {&PartLimits::kernels, 3},
       {&PartLimits::metrics, 1},
       {&PartLimits::views, 0},
       {&PartLimits::prose_lines, 2},
       {&PartLimits::traffic_tables, 0},
       {&PartLimits::metrics, 0},
       {&PartLimits::prose_lines, 1}}};
  for (const auto& [limit, floor] : floors) {
    if (limits.*limit <= floor) continue;
    --(limits.*limit);
    return true;
  }
  return false;
}

std::string one_screen(const Summary& summary, const std::vector<Finding>& findings,
                       const TextStyle& style, const KernelNames& names) {
  const ReportView view;
  for (PartLimits limits = loosest_limits();;) {
    TextPage page(style, &names);
    ReportParts parts(page, summary, view, limits);
    parts.heading();
    parts.time();
    parts.spans("Kernels", summary.kernels, limits.kernels);
    parts.spans("Regions", summary.regions, limits.regions);
    parts.memory();
    parts.traffic();
    parts.metric_totals();
    parts.findings(findings);
    // The caller adds a gap and a line on what to type next.
    if (page.lines() + 2 <= screen_lines || !tighten(limits)) return page.text();
  }
}

}  // namespace

std::string to_report_text(const Summary& summary, const std::vector<Finding>& findings,
                           const ReportView& view, const TextStyle& style) {
  const KernelNames names{&summary};
  if (!view.tree && !view.all && !view.match) return one_screen(summary, findings, style, names);
  TextPage page(style, &names);
  ReportParts parts(page, summary, view, {});
  parts.heading();
  parts.time();
  const std::size_t lines_before_rows = page.lines();
  if (view.tree) {
    parts.call_tree();
  } else {
    parts.spans("Kernels", summary.kernels, no_limit);
    parts.spans("Regions", summary.regions, no_limit);
    parts.spans("Sections", summary.section_rows, no_limit);
    parts.memory();
    parts.views();
    parts.dual_views();
    if (!view.match) parts.traffic();
    parts.copies();
    parts.fences();
    if (!view.match) parts.metric_totals();
    parts.metric_rows();
    if (!view.match) parts.streams();
    if (!view.match) parts.ranks();
    parts.findings(findings);
  }
  if (view.match && page.lines() == lines_before_rows) {
    page.gap();
    page.paragraph("", "No name matches the pattern.");
  }
  return page.text();
}

}  // namespace kp
