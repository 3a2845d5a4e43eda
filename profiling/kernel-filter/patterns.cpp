#include "kernel-filter/patterns.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/text/strings.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

std::string read_pattern_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::getline(file, text, '\0');
  if (!file.is_open() || file.bad()) throw std::system_error(errno, std::generic_category());
  if (!file.eof()) throw std::runtime_error("it has NUL bytes; if it is UTF-16, save it as UTF-8");
  return text;
}

}  // namespace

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

void Patterns::add_line(std::string_view line, const std::string& place) {
  if (trimmed(line).empty()) return;
  lines_.emplace_back(line);
  try {
    patterns_.push_back({{line, NamePattern::Covers::whole}, place});
    // Blanks around a pattern are nearly always a slip, but a label can have them too.
    if (trimmed(line) != line && !ends_with(trimmed(line), "\\")) {
      patterns_.push_back({{trimmed(line), NamePattern::Covers::whole}, place});
    }
  } catch (const std::invalid_argument& error) {
    warn(place + " is left out: " + error.what());
  }
}

bool Patterns::match(std::string_view label) const {
  return std::any_of(patterns_.begin(), patterns_.end(), [&](const Line& line) {
    const std::optional<bool> is_match = line.pattern.matches(label);
    if (!is_match) {
      warn(line.place + ": a pattern with a back-reference matches no label over " +
           std::to_string(NamePattern::longest_name_for_back_references) +
           " bytes, or on which it takes too long");
    }
    return is_match.value_or(false);
  });
}

}  // namespace kp
