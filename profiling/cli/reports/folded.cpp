#include "cli/reports/folded.hpp"

#include <algorithm>

#include "base/text/escape.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/stacks.hpp"

namespace kp {
namespace {

/// The format has no escapes: `;` parts frames, and a last word that is a number reads as a count.
std::string folded_frame(std::string_view name) {
  std::string frame = printable(name);
  std::replace(frame.begin(), frame.end(), ';', ',');
  const std::size_t before_number = frame.find_last_not_of("0123456789.");
  if (before_number != std::string::npos && frame[before_number] == ' ') frame[before_number] = '_';
  return frame;
}

}  // namespace

std::string to_folded(const Summary& summary) {
  std::string text;
  for_each_stack(summary, [&](const Stack& stack, double seconds) {
    for (const std::string_view name : stack) text += folded_frame(name) + ';';
    text.back() = ' ';
    text += rounded_text(seconds * 1e9) + '\n';
  });
  return text;
}

}  // namespace kp
