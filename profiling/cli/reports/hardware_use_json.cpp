#include "cli/reports/hardware_use_json.hpp"

#include "cli/analysis/energy_use.hpp"
#include "formats/counters_json.hpp"

namespace kp {
namespace {

JsonValue energy_use_json(const Summary& summary) {
  JsonValue item = energy_json(summary.energy, /*with_counters=*/false);
  item["watts"] = mean_watts(summary);
  auto source_item = item["sources"].begin();
  for (const auto& [source, use] : summary.energy.sources) {
    (source_item++)
        ->update({{"watts", ratio(use.joules, summary.run_seconds.max)},
                  {"measures", hardware_of_source(source)}});
  }
  item["watts_by_slice"] = watts_by_slice(summary);
  item["regions"] = array_of(energy_of_regions(summary), [](const auto& region) -> JsonValue {
    return {
        {"name", region.first}, {"joules", region.second.joules}, {"watts", region.second.watts}};
  });
  return item;
}

/// A reader tells a kernel's estimated time from a host kernel's exact time by its margin, so a
/// margin of 0 must be stated too.
void add_zero_margins(JsonValue& items, const std::vector<JobRow>& kernels) {
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (kernels[index].metrics.number(metric::gpu_seconds) > 0)
      items.at(index).emplace("gpu_margin_seconds", 0.0);
  }
}

}  // namespace

void add_hardware_use(JsonValue& document, const Summary& summary) {
  if (!summary.energy.sources.empty()) document["energy"] = energy_use_json(summary);
  if (!summary.has_gpu_estimates()) return;
  document["gpu_estimates"] = gpu_estimates_json(summary);
  add_zero_margins(document.at("kernels"), summary.kernels);
}

JsonValue limits_json(const KernelLimits& limits) {
  JsonValue item{{"verdict", verdict_key(limits.verdict)}, {"samples", limits.samples}};
  if (!limits.has_figures()) return item;
  item.update({{"read_bytes", std::round(limits.read_bytes)},
               {"written_bytes", std::round(limits.written_bytes)},
               {"bytes_per_second", std::round(limits.bytes_per_second)},
               {"bandwidth_share", limits.bandwidth_share},
               {"l2_share", limits.l2_share},
               {"l1_share", limits.l1_share},
               {"memory_share", limits.memory_share()},
               {"compute_share", limits.compute_share},
               {"fp64_share", limits.fp64_share},
               {"active_share", limits.active_share},
               {"busiest_unit", limits.busiest_unit()},
               {"headroom", limits.headroom()},
               {"binding_share", KernelLimits::binding_share}});
  return item;
}

void add_gpu_margin(JsonValue& row, const MetricValues& values) {
  if (const double margin = values.number(metric::gpu_margin_seconds); margin > 0)
    row["gpu_margin_seconds"] = to_nanoseconds(margin);
  if (values.number(metric::untimed_calls) > 0)
    row["untimed_calls"] = amount_json(values[metric::untimed_calls]);
}

}  // namespace kp
