#include <algorithm>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "cli/reports/diff_tables.hpp"
#include "cli/reports/reports.hpp"

namespace kp {
namespace {

/// GitHub makes links of `@name`, `#12` and addresses even after backslashes, but not in a code
/// span. Its fence is longer than any run of backticks inside.
std::string markdown_code(std::string_view label) {
  const std::string text = printable(label);
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  const bool needs_blanks = fence.size() > 1 || text.empty();
  return needs_blanks ? fence + ' ' + text + ' ' + fence : fence + text + fence;
}

/// A `|` ends a cell even in a code span. Parsers differ on backslashes right before the one that
/// escapes it, so a blank parts them.
std::string markdown_cell(std::string_view text) {
  std::string cell;
  for (const char byte : text) {
    if (byte == '|') cell += ends_with(cell, "\\") ? " \\" : "\\";
    cell += byte;
  }
  return cell;
}

/// Our own words stay prose. A text that may hold any markup, from a label in it, becomes code.
std::string markdown_prose(std::string_view text) {
  const bool is_harmless = std::all_of(text.begin(), text.end(), [](char byte) {
    return (is_word_byte(byte) && byte != '_') || contains(" .,:;'\"()%/+-=", {&byte, 1});
  });
  return is_harmless && !contains(text, "://") && !contains(text, "www.") ? std::string(text)
                                                                          : markdown_code(text);
}

std::string markdown_table(const DiffTable& table, const KernelNames* names) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.head.cells.size(); ++column) {
    const auto has_cell = [&](const TableRow& row) {
      return column < row.cells.size() && !row.cells[column].empty();
    };
    if (std::any_of(table.rows.begin(), table.rows.end(), has_cell)) columns.push_back(column);
  }
  const auto line = [&](const std::string& name, const TableRow& row) {
    std::string text = "| " + markdown_cell(name) + " |";
    for (const std::size_t column : columns)
      text += ' ' + (column < row.cells.size() ? row.cells[column] : "") + " |";
    return text + '\n';
  };
  std::string text;
  if (!table.rows.empty()) {
    text = line(markdown_prose(table.head.name), table.head) +
           line("---", {"", std::vector<std::string>(table.head.cells.size(), "--:")});
    for (const TableRow& row : table.rows)
      text +=
          line(row.indent + markdown_code(names != nullptr ? names->of(row.name) : row.name), row);
    text += '\n';
  }
  return table.footer.empty() ? text : text + table.footer + "\n\n";
}

}  // namespace

// The verdict comes first, since a long comment is cut off or folded at its end.
std::string to_diff_markdown(const Comparison& comparison, bool all, bool full_names) {
  const KernelNames* names = full_names ? nullptr : &comparison.kernel_names;
  const DiffTable failures = failure_table(comparison);
  std::string text = markdown_table(failures, names);
  if (comparison.is_gated && failures.rows.empty())
    text += "**" + std::string(passed_text) + "**\n\n";
  for (const std::string& warning : comparison.warnings)
    text += "**Warning:** " + markdown_prose(warning) + "\n\n";
  for (const DiffTable& table : diff_tables(comparison, all)) text += markdown_table(table, names);
  for (const std::string& note : comparison.notes) text += "Note: " + markdown_prose(note) + "\n\n";
  text.pop_back();
  return text;
}

}  // namespace kp
