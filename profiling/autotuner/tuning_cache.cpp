#include "autotuner/tuning_cache.hpp"

#include <nlohmann/json.hpp>

#include "base/text/escape.hpp"
#include "formats/format_error.hpp"
#include "formats/json_input.hpp"

namespace kp {
namespace {

constexpr const char* tuning_format = "kp-tuning-cache";
constexpr int tuning_version = 1;

nlohmann::json tuning_entry(const TuningKey& key, const TuningRecord& record) {
  nlohmann::json entry{{"kernel", key.kernel},         {"inputs", key.inputs},
                       {"candidates", key.candidates}, {"back-end", key.back_end},
                       {"threads", key.threads},       {"hardware", key.hardware},
                       {"goal", record.goal}};
  if (record.result) {
    entry["choice"] = record.result->choice;
    entry["cost"] = record.result->cost;
    if (record.result->default_cost) entry["default-cost"] = *record.result->default_cost;
    return entry;
  }
  nlohmann::json& trials = entry["trials"] = nlohmann::json::array();
  for (const TuningRecord::Trial& trial : record.trials) {
    trials.push_back({{"values", trial.values}, {"cost", trial.cost}});
  }
  return entry;
}

TuningKey read_tuning_key(const json_input::Json& entry) {
  return {entry.at("kernel").string(),
          entry.at("inputs").string(),
          entry.at("candidates").string(),
          entry.at("back-end").string(),
          json_input::count_as<std::int64_t>(entry, "threads"),
          entry.at("hardware").string()};
}

TuningRecord read_tuning_record(const json_input::Json& entry) {
  TuningRecord record;
  record.goal = entry.at("goal").string();
  const auto cost_at = [&](const json_input::Json& object, const char* key) {
    const double cost = object.at(key).number();
    if (record.goal == TuningRecord::time_goal)
      json_input::check(is_plausible_seconds(cost), key, "a possible time");
    return cost;
  };
  if (entry.contains("choice")) {
    record.result = {entry.at("choice").strings(), cost_at(entry, "cost"), std::nullopt};
    if (entry.contains("default-cost"))
      record.result->default_cost = cost_at(entry, "default-cost");
    return record;
  }
  for (const json_input::Json& trial : entry.at("trials").as(json_input::Json::Type::array))
    record.trials.push_back({trial.at("values").strings(), cost_at(trial, "cost")});
  return record;
}

}  // namespace

// One entry a line, so that line tools can show a kernel.
std::string to_tuning_json(const TuningCache& cache) {
  std::string text = R"({"format": )" + json_string(tuning_format) + R"(, "version": )" +
                     std::to_string(tuning_version) + R"(, "entries": [)";
  const char* separator = "\n";
  for (const auto& [key, record] : cache) {
    text += separator + tuning_entry(key, record).dump();
    separator = ",\n";
  }
  return text + "\n]}\n";
}

TuningCache from_tuning_json(std::string_view text) {
  try {
    const json_input::Document document(text);
    const json_input::Json& root = document.root();
    if (!root.has_string("format", tuning_format)) throw FormatError("it is not a tuning cache");
    const json_input::Json& version = root.at("version");
    if (!version.is(json_input::Json::Type::number) || version.number() != tuning_version)
      throw FormatError("its format's version is not " + std::to_string(tuning_version));
    TuningCache cache;
    for (const json_input::Json& entry : root.at("entries").as(json_input::Json::Type::array))
      cache.emplace(read_tuning_key(entry), read_tuning_record(entry));
    return cache;
  } catch (const json_input::JsonError& error) {
    throw FormatError(std::string("it is cut short or damaged: ") + error.what());
  }
}

}  // namespace kp
