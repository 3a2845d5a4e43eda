#include "cli/reports/text_page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"

namespace kp {
namespace {

constexpr std::size_t least_name_room = 24;  // What `short_names` needs.
constexpr std::size_t preferred_name_width = 40;
constexpr std::size_t column_gap = 2;

std::string padding(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, display_width(text)), ' ');
}

/// Where to end a line of at most `room` bytes: at a blank, or else between two characters.
std::size_t line_end(std::string_view text, std::size_t room) {
  if (text.size() <= room) return text.size();
  const std::size_t blank = text.rfind(' ', room);
  if (blank != std::string_view::npos && blank > 0) return blank;
  while (!starts_character(text[room])) --room;
  return room;
}

/// Each includes the gap before it, and is 0 for a column with no cell.
std::vector<std::size_t> column_widths(const TableRow& head, const std::vector<TableRow>& rows) {
  std::vector<std::size_t> widths(head.cells.size());
  for (const TableRow& row : rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      const std::size_t width = std::max(row.cells[column].size(), head.cells.at(column).size());
      widths[column] = std::max(widths[column], width + column_gap);
    }
  }
  return widths;
}

std::string aligned(const TableRow& row, const std::vector<std::size_t>& widths) {
  std::string text;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    const std::string cell = column < row.cells.size() ? row.cells[column] : "";
    if (widths[column] > 0) text += padding(cell, widths[column]) + cell;
  }
  return text;
}

}  // namespace

void TextPage::add(std::string line, Ink ink) {
  constexpr std::array codes{"", "1", "2", "31", "32", "33", "36"};
  line.erase(line.find_last_not_of(' ') + 1);
  if (style_.colour && ink != Ink::plain) {
    line = std::string("\x1b[") + codes.at(static_cast<std::size_t>(ink)) + 'm' + line + "\x1b[0m";
  }
  text_ += line + '\n';
  ++lines_;
}

void TextPage::gap() {
  if (!text_.empty() && !ends_with(text_, "\n\n")) add("", Ink::plain);
}

void TextPage::line(std::string_view before, const std::string& name, std::string_view after,
                    Ink ink) {
  const std::string start = printable(before);
  const std::string end = printable(after);
  const std::size_t room = style_.width - std::min(style_.width, start.size() + end.size());
  const std::string fitted = fitted_names({{name, {}}}, room).front();
  if (style_.full_names || display_width(fitted) <= room) return add(start + fitted + end, ink);
  add(start + fitted, ink);
  paragraph(padding("", start.size()), trimmed(after), ink);
}

void TextPage::paragraph(std::string_view lead, std::string_view text, Ink ink,
                         std::size_t most_lines) {
  constexpr std::string_view cut_mark = " ...";
  const std::string escaped = printable(text);
  const std::size_t room = style_.width - lead.size();
  std::string start(lead);
  for (std::string_view rest = escaped; !rest.empty(); start.assign(lead.size(), ' ')) {
    if (--most_lines == 0 && rest.size() > room) {
      start.append(rest.substr(0, line_end(rest, room - cut_mark.size()))).append(cut_mark);
      return add(start, ink);
    }
    const std::size_t end = line_end(rest, room);
    add(start.append(rest.substr(0, end)), ink);
    rest = trimmed(rest.substr(end));
  }
}

std::vector<std::string> TextPage::fitted_names(const std::vector<TableRow>& rows,
                                                std::size_t room) const {
  const auto room_after = [&](std::size_t indent) {
    return std::max(room, least_name_room + indent) - indent;
  };
  std::vector<std::string> names;
  std::map<std::size_t, std::vector<std::size_t>> rows_by_indent;
  for (const TableRow& row : rows) {
    std::string name = printable(kernel_names_ != nullptr ? kernel_names_->of(row.name) : row.name);
    // `short_names` counts bytes, and would cut a name that is not ASCII although it fits.
    const bool fits_only_in_columns = display_width(name) <= room_after(row.indent.size()) &&
                                      name.size() > room_after(row.indent.size());
    if (!style_.full_names && !fits_only_in_columns)
      rows_by_indent[row.indent.size()].push_back(names.size());
    names.push_back(std::move(name));
  }
  for (const auto& [indent, indices] : rows_by_indent) {
    std::vector<std::string> group;
    for (const std::size_t index : indices) group.push_back(names[index]);
    group = short_names(group, room_after(indent));
    for (std::size_t place = 0; place < group.size(); ++place) names[indices[place]] = group[place];
  }
  for (std::size_t index = 0; index < rows.size(); ++index)
    names[index].insert(0, rows[index].indent);
  return names;
}

void TextPage::table(const TableRow& head, const std::vector<TableRow>& rows) {
  if (rows.empty()) return;
  std::vector<std::size_t> widths = column_widths(head, rows);
  std::size_t needed = head.name.size();
  for (const TableRow& row : rows) {
    needed = std::max(needed, column_gap + row.indent.size() + least_name_room);
  }
  while (!style_.full_names && widths.size() > 1 &&
         needed + aligned(head, widths).size() > style_.width) {
    widths.pop_back();
  }
  const std::size_t room = style_.width - std::min(style_.width, aligned(head, widths).size());
  const std::vector<std::string> names = fitted_names(rows, room - std::min(room, column_gap));
  // Numbers stay near short names, and in the same place from table to table.
  std::size_t name_width = std::max(head.name.size(), std::min(room, preferred_name_width));
  for (const std::string& name : names) {
    name_width = std::max(name_width, column_gap + display_width(name));
  }
  const auto add_row = [&](const TableRow& row, const std::string& name, Ink ink) {
    const std::string cells = aligned(row, widths);
    // A full name can be of any length, so it comes last and the numbers stay aligned.
    add(style_.full_names ? cells + "  " + name : name + padding(name, name_width) + cells, ink);
  };
  gap();
  add_row(head, head.name, Ink::bold);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    add_row(rows[index], (style_.full_names ? "" : "  ") + names[index], rows[index].ink);
  }
}

std::string percent_text(double percent) {
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return formatted("{:.{}f}%", percent, percent < 999.95 ? 1 : 0);
}

std::string error_text(double margin, double amount) {
  return amount > 0 ? "+/-" + rounded_text(std::ceil(percent(margin, amount))) + '%' : "";
}

std::string amount_text(double amount, Unit unit) {
  if (unit == Unit::seconds) return seconds_text(amount);
  if (unit == Unit::bytes) return bytes_text(amount);
  if (unit == Unit::joules) return joules_text(amount);
  if (unit == Unit::watts) return watts_text(amount);
  if (unit == Unit::other && amount < 1000) return formatted("{:.4g}", amount);
  if (amount >= 1e17) return rounded_text(amount);  // Its tenths would overflow.
  // A mean over ranks need not be whole.
  const auto tenths = static_cast<std::uint64_t>(std::llround(amount * 10));
  return count_text(tenths / 10) +
         (amount == std::floor(amount) ? "" : '.' + std::to_string(tenths % 10));
}

std::string metric_title(const Metric& metric) {
  const bool shows_unit = unit_of(metric) == Unit::other && metric.unit != "count";
  const std::string title = metric.title.empty() ? metric.id : metric.title;
  const std::string unit = shows_unit && !metric.unit.empty() ? " (" + metric.unit + ')' : "";
  return short_names({printable(title + unit)}, preferred_name_width).front();
}

}  // namespace kp
