#include "kernel-filter/patterns.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <regex>

#include "kp/output.hpp"
#include "model/bounded_match.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

// libstdc++ recurses once per byte, both to compile a pattern and, by default, to match a label.
// A stack overflow would end the application, so these bound what it is given.
constexpr std::size_t longest_pattern = 4096;
constexpr std::size_t longest_label_for_backtracking = 2048;

#ifdef __GLIBCXX__
constexpr auto without_backtracking = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto without_backtracking = std::regex::ECMAScript;
#endif

std::string read_pattern_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::getline(file, text, '\0');
  if (!file.is_open() || file.bad()) throw std::system_error(errno, std::generic_category());
  if (!file.eof()) throw std::runtime_error("it has NUL bytes; if it is UTF-16, save it as UTF-8");
  return text;
}

}  // namespace

struct Patterns::Pattern {
  Pattern(std::string_view text, std::string where) : place(std::move(where)) {
    try {
      expression.assign(text.begin(), text.end(), without_backtracking);
    } catch (const std::regex_error&) {
      expression.assign(text.begin(), text.end());  // It has a back-reference, or throws again.
      backtracks = true;
    }
  }

  bool matches(std::string_view label) const {
    if (!backtracks) return std::regex_match(label.begin(), label.end(), expression);
    if (label.size() <= longest_label_for_backtracking) {
      const std::optional<bool> is_match = bounded_match(label, expression);
      if (!is_match)
        warn(place + ": the pattern takes too long on some labels, so it matches none of those");
      return is_match.value_or(false);
    }
    warn(place + ": a pattern with a back-reference matches no label over " +
         std::to_string(longest_label_for_backtracking) + " bytes");
    return false;
  }

  std::string place;
  std::regex expression;
  bool backtracks = false;
};

Patterns::Patterns(const std::string& path) {
  const std::string contents = read_pattern_file(path);
  std::string_view text = without_byte_order_mark(contents);
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n\f"));
    add_line(line, path + ", line " + std::to_string(number));
    text.remove_prefix(line.size());
    text.remove_prefix(starts_with(text, "\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
}

Patterns::~Patterns() = default;

void Patterns::add_line(std::string_view line, const std::string& place) {
  if (trimmed(line).empty()) return;
  lines_.emplace_back(line);
  if (line.size() > longest_pattern) {
    return warn(place + " is left out: it has over " + std::to_string(longest_pattern) + " bytes");
  }
  try {
    patterns_.emplace_back(line, place);
    // Blanks around a pattern are nearly always a slip, but a label can have them too.
    if (trimmed(line) != line && !ends_with(trimmed(line), "\\")) {
      patterns_.emplace_back(trimmed(line), place);
    }
  } catch (const std::regex_error& error) {
    warn(place + " is left out: \"" + std::string(line) + "\" is a bad pattern: " + error.what());
  }
}

bool Patterns::match(std::string_view label) const {
  return std::any_of(patterns_.begin(), patterns_.end(),
                     [&](const Pattern& pattern) { return pattern.matches(label); });
}

}  // namespace kp
