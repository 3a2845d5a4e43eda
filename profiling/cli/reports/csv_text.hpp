#pragma once

#include <iomanip>
#include <sstream>
#include <string>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"

namespace kp {

/// A quoted cell. A spreadsheet runs a cell that starts like a formula, even in quotes, but not
/// after a `'`.
inline std::string csv_text(std::string_view label) {
  std::string text = printable(label);
  if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  std::ostringstream cell;
  cell << std::quoted(text, '"', '"');
  return cell.str();
}

}  // namespace kp
