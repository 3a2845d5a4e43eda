// What libFuzzer calls. Usage: kp_fuzzer --reader=NAME [libFuzzer's arguments]
//
// Nearly every change of bytes breaks a file's syntax, and gets no further than the parser. So most
// changes here are made to what a file holds.
#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>

#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace kp::fuzz {
namespace {

using Json = nlohmann::ordered_json;
using Random = std::minstd_rand;

const Target* chosen_target = nullptr;

std::string mutated_text(std::string text) {
  const std::size_t size = text.size();
  text.resize(2 * size + 32);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

double any_seconds(Random& random) {
  constexpr std::array edges{0.0, 1e-12, 4e-10, 1e-6, 0.001, 0.3, 1.0, 999.5, 6e5, 1e13, -1.0};
  return edges.at(random() % edges.size());
}

std::uint64_t any_count(Random& random) {
  return random() % 2 == 0 ? random() % 8 : (UINT64_MAX >> random() % 64);
}

std::string mutated_dat(std::string_view bytes, Random& random) {
  KernelTable table = from_dat(bytes);
  if (table.rows.empty()) table.rows.emplace_back();
  const auto place = table.rows.begin() + static_cast<std::ptrdiff_t>(random() % table.rows.size());
  switch (random() % 8) {
    case 0:
      table.seconds = any_seconds(random);
      break;
    case 1:
      place->timing = {any_count(random), any_seconds(random)};
      break;
    case 2:
      table.rows.push_back(*place);
      break;
    case 3:
      table.rows.erase(place);
      break;
    default:
      place->label = mutated_text(place->label);
  }
  return to_dat(table);
}

void collect_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& part : value) collect_values(part, values);
}

void mutate_list(Json& list, Random& random) {
  const std::size_t index = random() % list.size();
  if (random() % 3 == 0) return list.erase(index);
  Json item = list[index];
  if (item.contains("id") && item.contains("parent")) {  // A node of a tree.
    item["id"] = list.size() + 1;
    item["parent"] = random() % (list.size() + 1);
  }
  list.push_back(std::move(item));
}

std::string mutated_json(std::string_view text, Random& random) {
  Json document = Json::parse(text);
  std::vector<Json*> values;
  collect_values(document, values);
  Json& value = *values[random() % values.size()];
  if (random() % 8 == 0) {
    value = Json(*values[random() % values.size()]);
  } else if (value.is_string()) {
    value = mutated_text(value);
  } else if (value.is_number_float()) {
    value = any_seconds(random);
  } else if (value.is_number()) {
    value = any_count(random);
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_array() && !value.empty()) {
    mutate_list(value, random);
  } else if (value.is_object() && !value.empty()) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
  }
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Empty if the bytes are of neither kind.
std::string mutated_contents(std::string_view bytes, Random& random) {
  if (Json::accept(bytes)) return mutated_json(bytes, random);
  try {
    return mutated_dat(bytes, random);
  } catch (const FormatError&) {
    return {};
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const Target& target : targets) {
    if (std::count(*argv, *argv + *argc, "--reader=" + std::string(target.name)) > 0)
      chosen_target = &target;
  }
  if (chosen_target != nullptr) return 0;
  for (const Target& target : targets) std::fprintf(stderr, "--reader=%s\n", target.name.data());
  throw std::invalid_argument("one of those options must be given");
}

/// libFuzzer reports an exception as a crash, and keeps the input.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  Random random(seed);
  const std::string mutated =
      random() % 8 == 0 ? "" : mutated_contents({reinterpret_cast<char*>(data), size}, random);
  if (mutated.empty() || mutated.size() > room) return LLVMFuzzerMutate(data, size, room);
  std::copy(mutated.begin(), mutated.end(), data);
  return mutated.size();
}

}  // namespace kp::fuzz
