#include <cmath>

#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/reports/reports.hpp"
#include "cli/reports/scale_tables.hpp"
#include "cli/reports/svg_plot.hpp"

namespace kp {
namespace scale_html {
namespace {

constexpr std::size_t line_colours = 6;

constexpr const char* page_start = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>kp scale</title>
<style>
:root { color-scheme: light dark; --line: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; margin-top: 2rem; }
.warning { border-left: 4px solid #d9a320; background: #d9a32022; padding: .4rem .8rem; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: 1.5rem 2rem; }
figure { margin: 0; break-inside: avoid; }
figcaption { font-weight: 600; }
svg text { font-size: 12px; fill: currentcolor; opacity: .75; }
svg path { fill: none; stroke: currentcolor; stroke-width: 2; }
svg circle { fill: currentcolor; }
svg .grid { stroke: var(--line); stroke-width: 1; }
svg .perfect path { stroke-dasharray: 5 4; stroke-width: 1.5; }
svg .perfect circle { display: none; }
ul { display: flex; flex-wrap: wrap; gap: 0 1rem; list-style: none; margin: 0; padding: 0; font-size: 13px; }
li::before { content: ""; display: inline-block; width: 1rem; margin: 0 .4rem .25em 0; border-top: 3px solid; }
li.perfect::before { border-top-style: dotted; }
li span { color: canvastext; }
.perfect { color: #888; }
.line-0 { color: #2f7ed8; } .line-1 { color: #e08a00; } .line-2 { color: #009e73; }
.line-3 { color: #cc5fa7; } .line-4 { color: #8a6fdf; } .line-5 { color: #a0712f; }
.table { overflow-x: auto; margin: 1.5rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
tr :first-child { text-align: left; white-space: normal; min-width: 14rem; padding-left: 0; }
.limit { background: #d9303022; }
</style>
)";

std::string table_html(const ScaleTable& table, const KernelNames& names) {
  std::string html = "<div class=\"table\"><table>\n<tr><th>" + html_text(table.head.name);
  std::size_t columns = 0;
  for (const TableRow& row : table.rows) columns = std::max(columns, row.cells.size());
  for (std::size_t column = 0; column < columns; ++column)
    html += "<th>" + html_text(table.head.cells[column]);
  for (const TableRow& row : table.rows) {
    html += formatted("\n<tr{}><td title=\"{}\">{}", row.ink == Ink::red ? " class=\"limit\"" : "",
                      html_text(row.name), html_text(row.indent + names.of(row.name)));
    for (const std::string& cell : row.cells) html += "<td>" + html_text(cell);
  }
  return html + "\n</table></div>\n";
}

class Plotter {
 public:
  Plotter(const Scaling& scaling, const ScalingSeries& series)
      : scaling_(scaling), series_(series) {}

  std::string figures() const {
    const bool has_efficiency = series_.has_efficiency();
    Plot speedup = empty_plot(
        scaling_.is_weak ? "Scaled speed-up of the run" : "Speed-up of the run",
        [](double value) { return formatted("{:.6g}x", std::round(value * 1e3) / 1e3); });
    speedup.is_logarithmic = has_efficiency;
    if (has_efficiency) add_perfect(speedup, true);
    add_rows(speedup, ScalingPart::run, [](const ScalingCell& cell) { return cell.speedup; });
    std::string html = to_html_figure(speedup);

    if (has_efficiency) {
      Plot efficiency = empty_plot("Efficiency of the longest kernels",
                                   [](double value) { return rounded_text(100 * value) + '%'; });
      add_perfect(efficiency, false);
      add_rows(efficiency, ScalingPart::kernel,
               [](const ScalingCell& cell) { return cell.efficiency; });
      html += to_html_figure(efficiency);
    }
    for (const auto& [part, title] :
         {std::pair{ScalingPart::budget, "Budget of the average rank"},
          {ScalingPart::gpu_budget, "Budget of the average GPU"},
          {ScalingPart::kernel, "Time of the longest kernels, per rank"}}) {
      Plot times = empty_plot(title, seconds_text);
      add_rows(times, part, [](const ScalingCell& cell) { return std::optional(cell.seconds); });
      if (!times.lines.empty()) html += to_html_figure(times);
    }
    return html;
  }

 private:
  Plot empty_plot(const char* title, std::string (*value_text)(double)) const {
    const bool by_resources = series_.has_efficiency();
    Plot plot{title, by_resources ? scaling_.resource : "", {}, value_text};
    for (const ScalingRun& run : series_.runs) {
      plot.ticks.push_back(
          {by_resources ? std::log2(run.resources) : static_cast<double>(plot.ticks.size()),
           run.heading});
    }
    return plot;
  }

  void add_perfect(Plot& plot, bool grows) const {
    PlotLine line{"Perfect scaling", "perfect", {}};
    for (const ScalingRun& run : series_.runs)
      line.values.emplace_back(grows ? run.resources / series_.runs.front().resources : 1);
    plot.lines.push_back(std::move(line));
  }

  /// As many as there are colours. The row that stops the scaling is always among them.
  void add_rows(Plot& plot, ScalingPart part,
                std::optional<double> (*value_of)(const ScalingCell&)) const {
    std::vector<const ScalingRow*> rows;
    for (const ScalingRow& row : series_.rows) {
      if (row.part != part) continue;
      if (rows.size() < line_colours) {
        rows.push_back(&row);
      } else if (series_.limit && &row == &series_.rows[series_.limit->row]) {
        rows.back() = &row;
      }
    }
    for (std::size_t colour = 0; colour < rows.size(); ++colour) {
      PlotLine line{scaling_.kernel_names.of(rows[colour]->name), formatted("line-{}", colour), {}};
      for (const ScalingCell& cell : rows[colour]->cells) line.values.push_back(value_of(cell));
      plot.lines.push_back(std::move(line));
    }
  }

  const Scaling& scaling_;
  const ScalingSeries& series_;
};

}  // namespace
}  // namespace scale_html

std::string to_scale_html(const Scaling& scaling) {
  std::string page = scale_html::page_start;
  for (const std::string& warning : scaling.warnings)
    page += "<p class=\"warning\">" + html_text(warning) + "</p>\n";
  for (const ScalingSeries& series : scaling.series) {
    page += formatted("<h1>{}</h1>\n<p>{}</p>\n", html_text(series_title(scaling, series)),
                      html_text(series.verdict));
    page += scale_html::table_html(table_of_runs(series), scaling.kernel_names);
    page += "<div class=\"plots\">\n" + scale_html::Plotter(scaling, series).figures() + "</div>\n";
    for (const ScaleTable& table : tables_of_parts(series, series.rows.size()))
      page += scale_html::table_html(table, scaling.kernel_names);
  }
  return page + "</html>\n";
}

}  // namespace kp
