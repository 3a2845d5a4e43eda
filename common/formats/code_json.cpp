#include "formats/code_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/strings.hpp"

namespace kp {
namespace {

/// Gives each distinct item an index in a list.
template <class Key>
struct IndexedList {
  std::map<Key, std::size_t> indices;
  JsonValue items = JsonValue::array();

  std::size_t index_of(const Key& key) {
    const auto [entry, is_new] = indices.try_emplace(key, indices.size());
    if (is_new) items.push_back(key);
    return entry->second;
  }
};

/// Stacks share most of their frames, and frames their names, so a table has each only once:
/// `frames` are `[function, file, line, offset]` with two indices of `names`, and `stacks` are
/// `[stack, frame...]` with indices of `frames`.
JsonValue lines_table(const SourceLines& lines) {
  IndexedList<std::string> names;
  IndexedList<std::array<std::uint64_t, 4>> frames;
  JsonValue stacks = JsonValue::array();
  for (const auto& [stack, places] : lines) {
    JsonValue row = JsonValue::array({stack});
    for (const SourceLine& place : places) {
      row.push_back(frames.index_of(
          {names.index_of(place.function), names.index_of(place.file), place.line, place.offset}));
    }
    stacks.push_back(std::move(row));
  }
  return {{"names", names.items}, {"frames", frames.items}, {"stacks", stacks}};
}

std::string ending_with(const SourceLines& lines) {
  return ",\n \"source_lines\": [\n  " +
         lines_table(lines).dump(-1, ' ', false, JsonValue::error_handler_t::replace) + "\n ]\n}\n";
}

template <class Item>
const Item& item_at(const std::vector<Item>& items, const json_input::Json& index) {
  const std::uint64_t number = json_input::count_in(index, "source_lines");
  json_input::check(number < items.size(), "source_lines", "a table with all that it refers to");
  return items[number];
}

void read_lines_table(const json_input::Json& table, SourceLines& lines) {
  using namespace json_input;
  // Each use of a name is a copy, so without these a small file could fill the memory.
  constexpr std::size_t most_name_bytes = 4096;
  constexpr std::size_t most_frames = 8;
  std::vector<std::string> names = array_at(table, "names").strings();
  for (std::string& name : names) name.resize(std::min(name.size(), most_name_bytes));
  std::vector<const Json*> frames;
  for (const Json& frame : array_at(table, "frames")) frames.push_back(&frame);
  for (const Json& row : array_at(table, "stacks")) {
    std::vector<SourceLine> places;
    for (std::size_t column = 1; column < std::min(row.length(), most_frames + 1); ++column) {
      const Json& frame = *item_at(frames, row.at(column));
      const std::uint64_t line = count_in(frame.at(2), "source_lines");
      check(line <= UINT32_MAX, "source_lines", "a table of possible lines");
      places.push_back({item_at(names, frame.at(0)), item_at(names, frame.at(1)),
                        static_cast<std::uint32_t>(line), count_in(frame.at(3), "source_lines")});
    }
    lines[row.at(0).string()] = std::move(places);
  }
}

}  // namespace

JsonValue module_item(const std::pair<const std::string, Module>& entry) {
  return {{"id", entry.first}, {"path", entry.second.path}, {"build_id", entry.second.build_id}};
}

JsonValue source_lines_item(const std::pair<const std::string, std::vector<SourceLine>>& entry) {
  return lines_table({entry});
}

std::string with_source_lines(std::string_view profile, const SourceLines& before,
                              const SourceLines& after) {
  // If another program has laid the file out anew, the old key stays, and the last one counts.
  const std::string old_ending = ending_with(before);
  const std::size_t end = ends_with(profile, old_ending)
                              ? profile.size() - old_ending.size()
                              : profile.find_last_not_of(" \t\r\n", profile.rfind('}') - 1) + 1;
  return std::string(profile.substr(0, end)) + ending_with(after);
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
  for (const Json& table : array_at(document, "source_lines")) read_lines_table(table, code.lines);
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
