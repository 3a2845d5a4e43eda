#include "formats/code_json.hpp"

#include <cmath>

namespace kp {

JsonValue module_item(const std::pair<const std::string, Module>& entry) {
  return {{"id", entry.first}, {"path", entry.second.path}, {"build_id", entry.second.build_id}};
}

JsonValue source_lines_item(const std::pair<const std::string, std::vector<SourceLine>>& entry) {
  const auto frame = [](const SourceLine& line) -> JsonValue {
    return {{"function", line.function}, {"file", line.file}, {"line", line.line}};
  };
  return {{"stack", entry.first}, {"frames", array_of(entry.second, frame)}};
}

void add_sites(JsonValue& item, const Sites& sites) {
  for (const Sites::Site& site : sites.all())
    item["sites"].push_back(JsonValue::array({site.stack, std::round(site.calls * 1e3) / 1e3}));
}

CodeTable read_code_table(const json_input::Json& document) {
  using namespace json_input;
  CodeTable code;
  if (document.contains("modules")) {
    for (const Json& item : array_at(document, "modules"))
      code.modules[text_at(item, "id")] = {text_at(item, "path"), text_at(item, "build_id")};
  }
  if (!document.contains("source_lines")) return code;
  for (const Json& item : array_at(document, "source_lines")) {
    std::vector<SourceLine> frames;
    for (const Json& frame : array_at(item, "frames")) {
      frames.push_back({text_at(frame, "function"), text_at(frame, "file"),
                        count_as<std::uint32_t>(frame, "line")});
    }
    code.lines[text_at(item, "stack")] = std::move(frames);
  }
  return code;
}

Sites read_sites(const json_input::Json& item) {
  Sites sites;
  const json_input::Json* pairs = item.find("sites");
  if (pairs == nullptr) return sites;
  for (const json_input::Json& pair : pairs->as(json_input::Json::Type::array)) {
    const double calls = pair.at(1).number();
    json_input::check(calls >= 0 && calls < 1e20, "sites", "a list of stacks and their calls");
    sites.add(pair.at(0).string(), calls);
  }
  return sites;
}

}  // namespace kp
