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

bool may_start_markup(std::string_view text, std::size_t at) {
  const auto is_alphanumeric = [&](std::size_t place) {
    return place < text.size() && text[place] != '_' && is_word_byte(text[place]);
  };
  if (text[at] == '_') return at == 0 || !is_alphanumeric(at - 1) || !is_alphanumeric(at + 1);
  if (text[at] == ':') return text.substr(at, 2) != ": ";  // As in an address, or an emoji.
  return !is_alphanumeric(at) && !contains(" .,;'\"()%/+-=", text.substr(at, 1));
}

/// Our own words stay prose. A text that may hold markup, from a label in it, becomes code.
std::string markdown_prose(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (may_start_markup(text, at) || text.substr(at, 4) == "www.") return markdown_code(text);
  }
  return std::string(text);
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
    for (const TableRow& row : table.rows) {
      const std::string& name = names != nullptr ? names->of(row.name) : row.name;
      text +=
          line(row.indent + (table.lists_labels ? markdown_code(name) : markdown_prose(name)), row);
    }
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
