#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/name_pattern.hpp"

namespace kp {

/// The ECMAScript regular expressions of a filter file, one a line.
class Patterns {
 public:
  /// Warns of each bad line, and leaves it out. Throws if the file cannot be read at all.
  explicit Patterns(const std::string& path);

  /// The lines that are not empty, valid or not.
  const std::vector<std::string>& lines() const { return lines_; }

  /// Whether any pattern matches the whole label.
  bool match(std::string_view label) const;

 private:
  struct Line {
    NamePattern pattern;
    std::string place;
  };

  void add_line(std::string_view line, const std::string& place);

  std::vector<std::string> lines_;
  std::vector<Line> patterns_;
};

}  // namespace kp
