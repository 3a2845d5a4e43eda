#include "formats/counters_json.hpp"

#include "base/text/format.hpp"

namespace kp {

JsonValue energy_json(const Energy& energy, bool with_counters) {
  std::vector<std::string> names;
  const JsonValue sources = array_of(energy.sources, [&](const auto& entry) {
    names.push_back(entry.first);
    JsonValue item{{"source", entry.first}, {"joules", entry.second.joules}};
    if (!with_counters) return item;
    item["counters"] = array_of(entry.second.counters, [](const auto& counter) {
      return JsonValue::array({counter.first, counter.second});
    });
    return item;
  });
  return {{"source", joined(names, "+")},
          {"joules", energy.joules()},
          {"ranks", energy.ranks},
          {"sources", sources}};
}

JsonValue gpu_counts_item(const CountsByKernel::value_type& kernel) {
  JsonValue item{{"name", kernel.first.first}, {"kind", kind_name(kernel.first.second)}};
  for (std::size_t index = 0; index < count_names.size(); ++index) {
    if (const double amount = to_nanoseconds(kernel.second.amounts[index]); amount > 0)
      item[std::string(count_names[index])] = amount;
  }
  return item;
}

namespace json_input {

Energy read_energy(const Json& document) {
  const Json* item = document.find("energy");
  if (item == nullptr) return {};
  Energy energy{count_as<std::uint32_t>(*item, "ranks"), {}};
  for (const Json& source : array_at(*item, "sources")) {
    SourceEnergy read{number_in(source.at("joules"), "joules"), {}};
    for (const Json& counter : array_at(source, "counters"))
      read.counters[counter.at(0).string()] = number_in(counter.at(1), "counters");
    energy.sources[text_at(source, "source")] += read;
  }
  return energy;
}

CountsByKernel read_gpu_counts(const Json& document) {
  CountsByKernel kernels;
  if (!document.contains("gpu_counters")) return kernels;
  for (const Json& item : array_at(document, "gpu_counters")) {
    GpuCounts& counts = kernels[{text_at(item, "name"), kind_at(item, Kind::external)}];
    for (std::size_t index = 0; index < count_names.size(); ++index) {
      if (const Json* amount = item.find(count_names[index]))
        counts.amounts[index] += to_nanoseconds(number_in(*amount, "gpu_counters"));
    }
  }
  return kernels;
}

}  // namespace json_input
}  // namespace kp
