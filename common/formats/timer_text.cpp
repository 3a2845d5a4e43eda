#include "formats/timer_text.hpp"

#include <array>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

std::string_view tag_of(Kind kind, TimerLayout layout) {
  constexpr std::array tags{" (ParFor)  ", " (ParRed)  ", " (ParScan) ", " (Region)  ",
                            " (Single)  "};
  if (kind == Kind::region && layout == TimerLayout::reader) return " (REGION)  ";
  return tags.at(static_cast<std::size_t>(kind));
}

std::string row_text(const KernelRow& row, double kernel_seconds, double run_seconds,
                     TimerLayout layout, char delimiter) {
  std::string name = printable(row.label);
  std::string_view numbers = "{0}{1:f}{0}{2}{0}{3:f}{0}{4:f}{0}{5:f}\n";
  if (layout == TimerLayout::reader_fixed_width) {
    constexpr std::size_t name_bytes = 100;
    if (name.size() < name_bytes) name.insert(0, name_bytes - name.size(), ' ');
    numbers = "{0}{1:15.5f}{0}{2:12}{0}{3:15.5f}{0}{4:7.3f}{0}{5:7.3f}\n";
  }
  const double seconds = row.timing.seconds;
  return formatted("- {}\n{}", name, tag_of(row.kind, layout)) +
         formatted(numbers, delimiter, seconds, row.timing.calls, row.seconds_per_call(),
                   percent(seconds, kernel_seconds), percent(seconds, run_seconds));
}

}  // namespace

std::string to_timer_text(const KernelTable& table, TimerLayout layout, char delimiter) {
  const KernelTotals totals(table);
  const bool end_of_run = layout == TimerLayout::end_of_run;
  const std::string rule(73, '-');
  std::string text = formatted(
      "{} (Type)   Total Time, Call Count, Avg. Time per Call, %Total Time in Kernels,"
      " %Total Program Time\n",
      end_of_run ? "\n" : "");
  text.reserve(table.output_bytes());
  for (const bool regions : {true, false}) {
    text += rule + (regions ? "\n\nRegions: \n\n" : "\nKernels: \n\n");
    for (const KernelRow& row : table.rows) {
      if ((row.kind == Kind::region) == regions)
        text += row_text(row, totals.seconds, table.seconds, layout, delimiter);
    }
    text += '\n';
  }
  text += formatted(
      "{rule}\nSummary:\n\n"
      "Total Execution Time (incl. Kokkos + non-Kokkos):      {run:20.5f} seconds\n"
      "Total Time in Kokkos kernels:                          {inside:20.5f} seconds\n"
      "   -> Time outside Kokkos kernels:                     {outside:20.5f} seconds\n"
      "   -> Percentage in Kokkos kernels:                    {percent:20.2f} %\n"
      "Total Calls to Kokkos Kernels:                         {calls:20}\n"
      "{gap}{rule}\n{margin}",
      fmt::arg("margin", end_of_run ? "\n" : ""), fmt::arg("gap", end_of_run ? "" : "\n"),
      fmt::arg("rule", rule), fmt::arg("run", table.seconds), fmt::arg("inside", totals.seconds),
      fmt::arg("outside", totals.seconds_outside), fmt::arg("percent", totals.percent_of_run),
      fmt::arg("calls", totals.calls));
  return text;
}

}  // namespace kp
