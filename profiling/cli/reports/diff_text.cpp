#include "cli/reports/diff_tables.hpp"
#include "cli/reports/reports.hpp"

namespace kp {

std::string to_diff_text(const Comparison& comparison, bool all, const TextStyle& style) {
  TextPage page(style, &comparison.kernel_names);
  for (const std::string& warning : comparison.warnings) {
    page.paragraph("Warning: ", warning, Ink::yellow);
  }
  for (const DiffTable& table : diff_tables(comparison, all)) {
    page.table(table.head, table.rows);
    if (table.footer.empty()) continue;
    if (table.rows.empty()) {
      page.gap();
      page.paragraph("", table.footer);
    } else {
      page.paragraph("  ", table.footer, Ink::faint);
    }
  }
  page.gap();
  for (const std::string& note : comparison.notes) page.paragraph("Note: ", note);

  const DiffTable failures = failure_table(comparison);
  page.table(failures.head, failures.rows);
  if (comparison.is_gated && failures.rows.empty()) {
    page.gap();
    page.paragraph("", passed_text, Ink::green);
  }
  return page.text();
}

}  // namespace kp
