#include "base/text/escape.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

bool is_plain(char byte) { return byte >= ' ' && byte <= '~'; }

}  // namespace

bool is_plain_ascii(std::string_view text) {
  unsigned char any_other = 0;  // With no early exit, compilers test many bytes at once.
  for (const char byte : text)
    any_other = static_cast<unsigned char>(any_other | static_cast<int>(!is_plain(byte)));
  return any_other == 0;
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string result;
  // fmt would also escape quotes and backslashes, so it gets only the runs between plain text.
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* run = std::find_if_not(next, end, is_plain);
    result.append(next, run);
    next = std::find_if(run, end, is_plain);
    if (run == next) continue;
    const std::string quoted = formatted("{:?}", std::string(run, next));
    result.append(quoted, 1, quoted.size() - 2);
  }
  return result;
}

// fmt pads by display width. No text is wider than it has bytes, so the padding shows the
// difference.
std::size_t display_width(std::string_view text) {
  return 2 * text.size() - formatted("{:{}}", text, text.size()).size();
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string shell_word(const std::string& argument) {
  const auto is_plain = [](char byte) {
    return is_word_byte(byte) || contains("./-+:@", {&byte, 1});
  };
  if (!argument.empty() && std::all_of(argument.begin(), argument.end(), is_plain)) return argument;
  std::string quoted = "'";
  for (const char byte : argument) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + '\'';
}

}  // namespace kp
