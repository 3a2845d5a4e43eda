#include "cli/reports/diff_tables.hpp"
#include "cli/reports/reports.hpp"

namespace kp {

std::string to_diff_text(const Comparison& comparison, bool all, const TextStyle& style) {
  TextPage page(style, &comparison.kernel_names);
  for (const std::string& warning : comparison.warnings) {
    page.paragraph("Warning: ", warning, Ink::yellow);
  }
  for (const auto& [head, rows, footer] : diff_tables(comparison, all)) {
    page.table(head, rows);
    if (footer.empty()) continue;
    if (rows.empty()) page.gap();
    page.paragraph(rows.empty() ? "" : "  ", footer, rows.empty() ? Ink::plain : Ink::faint);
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
