#include "support/text.hpp"

#include <iterator>
#include <regex>
#include <sstream>

namespace kp::test {

Lines lines_of(const std::string& text) { return lines_with(text, ""); }

Lines lines_with(const std::string& text, const std::string& part) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.find(part) != std::string::npos) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string replaced(const std::string& text, const std::string& pattern,
                     const std::string& replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

}  // namespace kp::test
