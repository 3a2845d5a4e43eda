#include "model/code.hpp"

#include <algorithm>
#include <charconv>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "model/arithmetic.hpp"

namespace kp {

std::string encode_stack(const std::vector<CodeAddress>& frames) {
  std::string text;
  std::string_view module;
  for (const CodeAddress& frame : frames) {
    if (!text.empty()) text += ' ';
    if (frame.module != module) text += frame.module + ':';
    module = frame.module;
    text += formatted("{:x}", frame.offset);
  }
  return text;
}

std::vector<CodeAddress> decode_stack(std::string_view text) {
  std::vector<CodeAddress> frames;
  CodeAddress frame;
  for (std::string_view word : split(text, ' ')) {
    if (const std::size_t colon = word.find(':'); colon != std::string_view::npos) {
      frame.module = word.substr(0, colon);
      word.remove_prefix(colon + 1);
    }
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, frame.offset, 16);
    if (frame.module.empty() || error != std::errc() || stop != end) return {};
    frames.push_back(frame);
  }
  return frames;
}

void Sites::add(std::string_view stack, double calls) {
  std::vector<Site>& sites = sites_.write();
  const auto place = std::partition_point(sites.begin(), sites.end(),
                                          [&](const Site& site) { return site.stack < stack; });
  if (place != sites.end() && place->stack == stack) {
    place->calls += calls;
  } else {
    sites.insert(place, {std::string(stack), calls});
  }
}

Sites& Sites::operator+=(const Sites& other) {
  for (const Site& site : other.all()) add(site.stack, site.calls);
  return *this;
}

void Sites::scale_to(double calls) {
  double sum = 0;
  for (const Site& site : all()) sum += site.calls;
  if (all().empty()) return;
  for (Site& site : sites_.write()) site.calls = calls * ratio(site.calls, sum);
}

CodeTable& CodeTable::operator+=(const CodeTable& other) {
  for (const auto& [key, module] : other.modules) {
    std::string& path = modules.try_emplace(key, module).first->second.path;
    if (module.path < path) path = module.path;  // So the order of the ranks does not matter.
  }
  lines.insert(other.lines.begin(), other.lines.end());
  return *this;
}

}  // namespace kp
