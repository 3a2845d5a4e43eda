// resolve-stacks places|view-symbol [KEY PATH BUILD_ID]... -- [STACK]...
//
// Reads debug information on behalf of a running job, which must not link libdw. It prints one line
// for each stack. base/stack_places.hpp is the other side.
#include <cstdio>
#include <string>
#include <vector>

#include "base/text/escape.hpp"
#include "cli/symbols/resolve.hpp"

namespace kp {
namespace {

/// Separated by tabs, which `printable` keeps out of the names.
std::string places_text(const std::vector<SourceLine>& frames) {
  std::string text;
  for (const SourceLine& frame : frames) {
    std::string place = frame.function;
    if (!frame.file.empty()) {
      place = std::string(file_name_of(frame.file)) + ':' + std::to_string(frame.line) +
              (place.empty() ? "" : " (" + place + ')');
    }
    text += (text.empty() ? "" : "\t") + printable(place);
  }
  return text;
}

int resolve_stacks(const std::vector<std::string>& words) {
  CodeTable code;
  std::size_t next = 2;
  for (; next + 2 < words.size() && words[next] != "--"; next += 3)
    code.modules[words[next]] = {words[next + 1], words[next + 2]};
  if (next >= words.size() || words[next] != "--" ||
      (words[1] != "places" && words[1] != "view-symbol")) {
    std::fputs("This program is for kp's tools. To resolve a profile, use kp resolve.\n", stderr);
    return 2;
  }
  LineResolver resolver;
  while (++next < words.size()) {
    const std::string answer =
        words[1] == "places"
            ? places_text(
                  resolver.users_frames(code, words[next]).value_or(std::vector<SourceLine>()))
            : printable(resolver.view_symbol(code, words[next]));
    std::puts(answer.c_str());
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace kp

int main(int argc, char** argv) { return kp::resolve_stacks({argv, argv + argc}); }
