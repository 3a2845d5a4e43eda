#include "support/reports.hpp"

#include <stdexcept>

#include "base/text/strings.hpp"
#include "model/kernel_table.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

void add_row(Rows& rows, const std::string& key, Row row) {
  if (!rows.emplace(key, std::move(row)).second) throw std::runtime_error("two rows for " + key);
}

/// The lines after the one that is `heading`, less the first `skipped`, up to an empty one.
Lines block_after(const std::string& text, const std::string& heading, std::size_t skipped) {
  const std::size_t start = text.find('\n' + heading + '\n');
  if (start == std::string::npos) throw std::runtime_error("no line " + heading + " in:\n" + text);
  Lines lines = lines_of(text.substr(start + 1, text.find("\n\n", start + 1) - start));
  lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(skipped + 1));
  return lines;
}

Rows tree_rows(const Lines& lines) {
  Rows rows;
  std::vector<std::string> keys;
  for (const std::string& line : lines) {
    const std::size_t arrow = line.find("|-> ");
    std::vector<std::string> columns = words_of(line.substr(arrow + 4));
    columns.resize(columns.at(5) == "------" ? 7 : 8);
    std::size_t name = arrow + 4;
    for (const std::string& column : columns) name += column.size() + 1;

    keys.resize(arrow / 4);
    keys.push_back((keys.empty() ? "" : keys.back() + '/') + line.substr(name));
    add_row(rows, keys.back(), {std::stoull(columns.back()), std::stod(columns.front()), columns});
  }
  return rows;
}

}  // namespace

Rows timer_rows(const std::string& text) {
  Rows rows;
  const Lines lines = lines_of(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!starts_with(lines[index], "- ")) continue;
    const std::vector<std::string> words = words_of(lines.at(index + 1));
    const std::string tag = words.at(0) == "(REGION)" ? "(Region)" : words.at(0);
    add_row(rows, tag.substr(1, tag.size() - 2) + lines[index].substr(1),
            {std::stoull(words.at(2)), std::stod(words.at(1)), {words.begin() + 1, words.end()}});
  }
  return rows;
}

Rows top_down_rows(const std::string& text) {
  return tree_rows(block_after(text, "TOP-DOWN TIME TREE:", 2));
}

Rows bottom_up_rows(const std::string& text) {
  return tree_rows(block_after(text, "BOTTOM-UP TIME TREE:", 2));
}

Calls calls_of(const Rows& rows) {
  Calls calls;
  for (const auto& [key, row] : rows) calls[key] = row.calls;
  return calls;
}

Calls calls_in(const KernelTable& table) {
  Calls calls;
  for (const KernelRow& row : table.rows) calls[row.label] = row.timing.calls;
  return calls;
}

std::vector<std::string> memory_block(const std::string& text, const std::string& space) {
  return block_after(text, "KOKKOS " + space + " SPACE:", 1);
}

std::vector<std::string> logged_fences(const std::string& text) {
  std::vector<std::string> labels;
  const Lines lines = lines_of(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (!starts_with(lines[index], "KokkosP: Executing fence")) continue;
    while (!starts_with(lines.at(index + 1), "KokkosP: Execution of fence")) ++index;
    labels.emplace_back(trimmed(lines[index].substr(std::string("KokkosP:").size())));
  }
  return labels;
}

}  // namespace kp::test
