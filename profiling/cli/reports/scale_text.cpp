#include <algorithm>

#include "base/text/units.hpp"
#include "cli/reports/reports.hpp"
#include "cli/reports/scale_tables.hpp"

namespace kp {
namespace {

/// The budgets and the longest kernels, down to the one that stops the scaling.
std::size_t rows_worth_showing(const ScalingSeries& series) {
  constexpr std::size_t most_kernels = 10;
  const auto others =
      std::count_if(series.rows.begin(), series.rows.end(),
                    [](const ScalingRow& row) { return row.part != ScalingPart::kernel; });
  const std::size_t usual =
      std::min(series.rows.size(), static_cast<std::size_t>(others) + most_kernels);
  return series.limit ? std::max(usual, series.limit->row + 1) : usual;
}

/// A page drops the columns that do not fit, and the last runs matter most. So the table goes on
/// below, with the next runs.
void add_wide_table(TextPage& page, const ScaleTable& table) {
  constexpr std::size_t name_room = 33;  // What a page leaves to a name after `kernel `.
  constexpr std::size_t column_gap = 2;
  std::size_t widest = 0;
  for (const std::string& heading : table.head.cells) widest = std::max(widest, heading.size());
  for (const TableRow& row : table.rows) {
    for (const std::string& cell : row.cells) widest = std::max(widest, cell.size());
  }
  const std::size_t fitting =
      std::max<std::size_t>(1, (page.width() - name_room) / (widest + column_gap));
  for (std::size_t first = 0; first < table.head.cells.size(); first += fitting) {
    const auto cut = [&](TableRow row) {
      row.cells.erase(row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(first));
      row.cells.resize(std::min(row.cells.size(), fitting));
      return row;
    };
    std::vector<TableRow> rows(table.rows.size());
    std::transform(table.rows.begin(), table.rows.end(), rows.begin(), cut);
    page.table(cut(table.head), rows);
  }
}

}  // namespace

std::string to_scale_text(const Scaling& scaling, bool all, const TextStyle& style) {
  TextPage page(style, &scaling.kernel_names);
  for (const std::string& warning : scaling.warnings)
    page.paragraph("Warning: ", warning, Ink::yellow);
  for (const ScalingSeries& series : scaling.series) {
    page.gap();
    page.paragraph("", series_title(scaling, series), Ink::bold);
    const ScaleTable runs = table_of_runs(series);
    page.table(runs.head, runs.rows);
    const std::size_t shown = all ? series.rows.size() : rows_worth_showing(series);
    for (const ScaleTable& table : tables_of_parts(series, shown)) add_wide_table(page, table);
    if (const std::size_t hidden = series.rows.size() - shown; hidden > 0)
      page.paragraph("  ", "and " + counted(hidden, "more kernel") + " (--all)", Ink::faint);
    if (!series.verdict.empty()) page.gap();
    page.paragraph("", series.verdict);
  }
  return page.text();
}

}  // namespace kp
