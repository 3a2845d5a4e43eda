#include "cli/reports/scale_tables.hpp"

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "base/text/units.hpp"

namespace kp {
namespace {

std::string time_text(const ScalingCell& cell) {
  if (cell.lacks_calls) return "not timed";
  if (cell.seconds <= 0) return "-";
  return seconds_text(cell.seconds) +
         (cell.margin_seconds ? ' ' + error_text(*cell.margin_seconds, cell.seconds) : "");
}

std::string speedup_text(const ScalingCell& cell) {
  return cell.speedup ? formatted("{:.{}f}x", *cell.speedup, *cell.speedup < 99.5 ? 2 : 0) : "-";
}

std::string efficiency_text(const ScalingCell& cell) {
  return cell.efficiency ? rounded_text(100 * *cell.efficiency) + '%' : "";
}

}  // namespace

std::string series_title(const Scaling& scaling, const ScalingSeries& series) {
  const std::string title =
      series.has_efficiency()
          ? (scaling.is_weak ? "Weak scaling by " : "Strong scaling by ") + scaling.resource
          : "Speed-up over the first run";
  return series.name.empty() ? title : title + ", " + series.name;
}

ScaleTable table_of_runs(const ScalingSeries& series) {
  ScaleTable table{{"Runs", {"time", "speed-up", "efficiency", "repeats", "slowest"}}};
  for (std::size_t index = 0; index < series.runs.size(); ++index) {
    const ScalingRun& run = series.runs[index];
    const ScalingCell& cell = series.rows.front().cells[index];
    TableRow row{run.label,
                 {seconds_text(cell.seconds), speedup_text(cell), efficiency_text(cell)}};
    if (run.repeats > 1)
      row.cells.insert(row.cells.end(),
                       {count_text(run.repeats), seconds_text(run.slowest_repeat_seconds)});
    if (series.limit && series.limit->run == index) row.ink = Ink::red;
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<ScaleTable> tables_of_parts(const ScalingSeries& series, std::size_t row_count) {
  constexpr std::size_t heading_width = 24;
  std::vector<std::string> headings;
  headings.reserve(series.runs.size());
  for (const ScalingRun& run : series.runs) headings.push_back(printable(run.heading));
  headings = short_names(headings, heading_width);
  ScaleTable times{{"Time per rank", headings}};
  ScaleTable ratios{{series.has_efficiency() ? "Speed-up and efficiency" : "Speed-up", headings}};
  for (std::size_t index = 1; index < row_count; ++index) {
    const ScalingRow& row = series.rows[index];
    const Ink ink = series.limit && series.limit->row == index ? Ink::red : Ink::plain;
    const TableRow start{row.name, {}, ink, row.part == ScalingPart::kernel ? "kernel " : ""};
    TableRow& time = times.rows.emplace_back(start);
    TableRow& ratio = ratios.rows.emplace_back(start);
    for (const ScalingCell& cell : row.cells) {
      time.cells.push_back(time_text(cell));
      ratio.cells.push_back(cell.efficiency
                                ? formatted("{} {:>4}", speedup_text(cell), efficiency_text(cell))
                                : speedup_text(cell));
    }
  }
  return {times, ratios};
}

}  // namespace kp
