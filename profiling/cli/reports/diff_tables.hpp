// The tables of a diff, which the terminal and the Markdown both show.
#pragma once

#include <string>
#include <vector>

#include "cli/reports/text_page.hpp"

namespace kp {

struct DiffTable {
  TableRow head;
  std::vector<TableRow> rows;
  std::string footer{};      ///< What the rows leave out. A table with no rows may have only this.
  bool lists_labels = true;  ///< Else the rows have names of ours.
};

/// Unless `all`, only the largest changes of each sort, and no span that is within noise.
std::vector<DiffTable> diff_tables(const Comparison& comparison, bool all);

/// What is over its gate. It may have no rows.
DiffTable failure_table(const Comparison& comparison);

constexpr const char* passed_text = "Passed: nothing is over its gate.";

}  // namespace kp
