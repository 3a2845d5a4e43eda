#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/analysis/comparison.hpp"
#include "cli/analysis/short_names.hpp"

namespace kp {

struct TextStyle {
  std::size_t width = 100;  ///< In columns; 60 or more.
  bool colour = false;
  bool full_names = false;  ///< Never shortened, at the price of long lines.
};

enum class Ink : std::uint8_t { plain, bold, faint, red, green, yellow, cyan };

struct TableRow {
  std::string name;
  std::vector<std::string> cells;  ///< Our own text, never a label.
  Ink ink = Ink::plain;
  std::string indent{};
};

/// Text for a terminal. All that it is given is escaped here, so no caller can let a label through.
class TextPage {
 public:
  /// `kernel_names`, if not null, outlives the page.
  explicit TextPage(const TextStyle& style, const KernelNames* kernel_names = nullptr)
      : style_(style), kernel_names_(style.full_names ? nullptr : kernel_names) {}

  /// An empty line, unless the page is empty or ends in one.
  void gap();

  /// One line, with `name` shortened to the room that the rest leaves.
  void line(std::string_view before, const std::string& name, std::string_view after, Ink ink);

  /// Wrapped at blanks. Lines after the first are indented as far as `lead` is long.
  void paragraph(std::string_view lead, std::string_view text, Ink ink = Ink::plain,
                 std::size_t most_lines = SIZE_MAX);

  /// After a gap. Columns that leave the names too little room are dropped, the last first, and so
  /// are those with no cell. Nothing if there is no row.
  void table(const TableRow& head, const std::vector<TableRow>& rows);

  std::size_t lines() const { return lines_; }
  const std::string& text() const { return text_; }

  std::size_t width() const { return style_.width; }
  bool has_full_names() const { return style_.full_names; }
  /// For a kernel's name that becomes part of a longer text.
  std::string kernel_name(const std::string& name) const {
    return kernel_names_ != nullptr ? kernel_names_->of(name) : name;
  }

 private:
  void add(std::string line, Ink ink);
  std::vector<std::string> fitted_names(const std::vector<TableRow>& rows, std::size_t room) const;

  TextStyle style_;
  const KernelNames* kernel_names_;
  std::string text_;
  std::size_t lines_ = 0;
};

/// Such as `12.3%`.
std::string percent_text(double percent);

/// An estimate's margin, such as `+/-3%`. Empty if the amount is 0.
std::string error_text(double margin, double amount);

std::string amount_text(double amount, Unit unit);
/// With the unit, if the amounts do not show it. Escaped and shortened, so fit for a table's head.
std::string metric_title(const Metric& metric);

}  // namespace kp
