// The tables of a scaling study, which the terminal and the page both show.
#pragma once

#include <string>
#include <vector>

#include "cli/analysis/scaling.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

struct ScaleTable {
  TableRow head;
  std::vector<TableRow> rows{};
};

/// Such as `Strong scaling by ranks, solver=cg`.
std::string series_title(const Scaling& scaling, const ScalingSeries& series);

/// A row for each run.
ScaleTable table_of_runs(const ScalingSeries& series);

/// The times, and then the speed-ups and efficiencies, with a column for each run. They have the
/// first `row_count` of the series' rows.
std::vector<ScaleTable> tables_of_parts(const ScalingSeries& series, std::size_t row_count);

}  // namespace kp
