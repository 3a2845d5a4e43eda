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

void add_tables(ReportParts& parts, const Summary& summary, const ReportView& view,
                const PartLimits& limits) {
  const bool is_long = !view.fits_one_screen();
  parts.spans("Kernels", summary.kernels, limits.kernels);
  parts.spans("Regions", summary.regions, limits.regions);
  if (is_long) parts.spans("Sections", summary.section_rows, no_limit);
  parts.memory();
  if (is_long) parts.views();
  if (is_long) parts.dual_views();
  if (!view.match) parts.traffic();
  if (is_long) parts.copies();
  if (is_long) parts.fences();
  if (!view.match) parts.metric_totals();
  if (is_long) parts.metric_rows();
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
    if (!is_too_long || !tighten(limits)) return page.text();
  }
}

}  // namespace kp
