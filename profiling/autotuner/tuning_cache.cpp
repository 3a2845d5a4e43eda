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

TuningKey read_tuning_key(const nlohmann::json& entry) {
  TuningKey key;
  entry.at("kernel").get_to(key.kernel);
  entry.at("inputs").get_to(key.inputs);
  entry.at("candidates").get_to(key.candidates);
  entry.at("back-end").get_to(key.back_end);
  key.threads = json_input::count_as<std::int64_t>(entry, "threads");
  entry.at("hardware").get_to(key.hardware);
  return key;
}

TuningRecord read_tuning_record(const nlohmann::json& entry) {
  TuningRecord record;
  entry.at("goal").get_to(record.goal);
  const auto cost_at = [&](const nlohmann::json& object, const std::string& name) {
    const auto cost = object.at(name).get<double>();
    if (record.goal == TuningRecord::time_goal && !is_plausible_seconds(cost)) {
      throw FormatError('"' + name + "\" is not a possible time");
    }
    return cost;
  };
  if (entry.contains("choice")) {
    TuningRecord::Result& result = record.result.emplace(TuningRecord::Result{});
    entry.at("choice").get_to(result.choice);
    result.cost = cost_at(entry, "cost");
    if (entry.contains("default-cost")) result.default_cost = cost_at(entry, "default-cost");
    return record;
  }
  for (const nlohmann::json& trial : entry.at("trials").get_ref<const nlohmann::json::array_t&>()) {
    record.trials.push_back(
        {trial.at("values").get<TuningRecord::Values>(), cost_at(trial, "cost")});
  }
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
  json_input::refuse_deep_nesting(text);
  try {
    const nlohmann::json document = nlohmann::json::parse(text);
    if (!document.contains("format") || document.at("format") != tuning_format) {
      throw FormatError("it is not a tuning cache");
    }
    if (document.at("version") != tuning_version) {
      throw FormatError("its format's version is not " + std::to_string(tuning_version));
    }
    TuningCache cache;
    for (const auto& entry : document.at("entries").get_ref<const nlohmann::json::array_t&>()) {
      cache.emplace(read_tuning_key(entry), read_tuning_record(entry));
    }
    return cache;
  } catch (const nlohmann::json::exception& error) {
    throw FormatError("it is cut short or damaged: " + json_input::cause_of(error));
  }
}

}  // namespace kp
