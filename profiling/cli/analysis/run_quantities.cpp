#include "cli/analysis/run_quantities.hpp"

#include <set>

#include "cli/analysis/energy_use.hpp"
#include "kokkos/metadata.hpp"

namespace kp {
namespace {

using RunQuantities = std::vector<RunQuantity>;

void add_run_quantities(RunQuantities& list, const Summary& before, const Gates& gates) {
  constexpr double least_seconds = 10e-3;
  list.push_back({"run_seconds", before.is_cut() ? "Time in the " + before.whole() : "Run time",
                  Topic::run, Unit::seconds, [](const Summary& run) { return run.run_seconds.max; },
                  gates.time, Noise::of_time, least_seconds});
}

/// The slowest rank's time over the mean, which is 1 for ranks in balance.
void add_balance_quantities(RunQuantities& list, const Summary& after) {
  using SpreadIn = std::function<std::optional<Spread>(const Summary&)>;
  const auto add = [&](const char* id, const std::string& name, const SpreadIn& spread_in) {
    const auto imbalance = [spread_in](const Summary& run) -> std::optional<double> {
      if (run.rank_count() < 2 || !run.has_spreads()) return std::nullopt;
      const std::optional<Spread> seconds = spread_in(run);
      // The balance of a slight part is mostly noise.
      if (!seconds || seconds->max <= least_gated_share * run.run_seconds.max) return std::nullopt;
      return std::round(percent(seconds->max, seconds->mean())) / 100;
    };
    constexpr double least_change = 0.1;
    list.push_back({id, name, Topic::balance, Unit::other, imbalance, std::nullopt,
                    Noise::of_measurement, least_change});
  };
  add("imbalance_outside_mpi", "Outside MPI", [](const Summary& run) {
    const bool is_known = run.has_budget_spreads && run.budget.of(BudgetRow::mpi).sum > 0;
    return is_known ? std::optional(run.seconds_outside_mpi) : std::nullopt;
  });
  add("imbalance_in_kernels", "In kernels", [](const Summary& run) {
    const auto may_mislead = [&](const JobRow& row) {
      return row.rank_seconds.max > least_gated_share * run.run_seconds.max && !has_firm_time(row);
    };
    const bool is_known = std::none_of(run.kernels.begin(), run.kernels.end(), may_mislead);
    return is_known ? std::optional(run.kernel_seconds) : std::nullopt;
  });
  for (const JobRow& kernel : after.kernels) {
    if (kernel.rank_seconds.max <= least_gated_share * after.run_seconds.max) continue;
    add("imbalance_of_kernel", kernel.label,
        [&kernel](const Summary& run) -> std::optional<Spread> {
          for (const JobRow& row : run.kernels) {
            if (row.kind == kernel.kind && row.label == kernel.label && has_firm_time(row))
              return row.rank_seconds;
          }
          return std::nullopt;
        });
  }
}

void add_memory_quantities(RunQuantities& list, const Summary& before, const Summary& after,
                           const Gates& gates) {
  if (!before.detailed || !after.detailed || before.is_cut()) return;
  std::set<std::string> spaces;
  for (const Summary* run : {&before, &after}) {
    for (const MemoryRow& row : run->memory) spaces.insert(row.space.name);
  }
  for (const std::string& space : spaces) {
    const auto peak = [space](const Summary& run) {
      for (const MemoryRow& row : run.memory) {
        if (row.space.name == space) return static_cast<double>(row.space.peak_bytes);
      }
      return 0.0;
    };
    list.push_back(
        {"peak_bytes", "Peak in " + space, Topic::memory, Unit::bytes, peak, gates.memory});
  }
  const auto resident = [](const Summary& run) {
    const auto bytes = static_cast<double>(run.process_peak_bytes());
    return bytes > 0 ? std::optional(bytes) : std::nullopt;
  };
  // Unlike the bytes in Views, a process's resident memory differs a little from run to run.
  constexpr double huge_page = 2 << 20;
  list.push_back({"process_peak_bytes", "Peak of the process (resident)", Topic::memory,
                  Unit::bytes, resident, gates.process_memory, Noise::of_measurement, huge_page});
  const auto leaked = [](const Summary& run) {  // The live Views of a run cut short are no leaks.
    return run.complete ? std::optional(run.per_rank(Totals(run).leaked_bytes)) : std::nullopt;
  };
  list.push_back({"leaked_bytes", "Never freed", Topic::memory, Unit::bytes, leaked, gates.memory});
}

void add_count_quantities(RunQuantities& list, const Summary& before, const Summary& after,
                          const Gates& gates) {
  const auto add = [&](const char* id, const char* name, std::uint64_t (*count_in)(const Totals&),
                       Unit unit = Unit::count) {
    const auto mean = [count_in](const Summary& run) {
      return run.per_rank(count_in(Totals(run)));
    };
    list.push_back({id, name, Topic::counts, unit, mean, gates.counts});
  };
  add("launches", "Kernel launches", [](const Totals& all) { return all.launches; });
  if (!before.detailed || !after.detailed) return;
  if (!before.is_cut())  // A region has no Views.
    add("allocations", "Allocations", [](const Totals& all) { return all.allocations; });
  add("copies", "Copies and fills",
      [](const Totals& all) { return all.copies.calls + all.fills.calls; });
  add(
      "copied_bytes", "Bytes copied or filled",
      [](const Totals& all) { return all.copied_or_filled_bytes(); }, Unit::bytes);
  if (hides_fences(before.run.metadata) || hides_fences(after.run.metadata)) return;
  add("application_fences", "Application's fences",
      [](const Totals& all) { return all.application_fences.calls; });
  add("kokkos_fences", "Kokkos's fences",
      [](const Totals& all) { return all.kokkos_fences.calls; });
}

void add_energy_quantities(RunQuantities& list, const Summary& before, const Summary& after) {
  for (const auto& entry : before.energy.sources) {
    const std::string& source = entry.first;
    if (after.energy.sources.count(source) == 0) continue;
    const auto add = [&](const char* id, const std::string& name, Unit unit) {
      const auto amount = [source, unit](const Summary& run) -> std::optional<double> {
        const auto use = run.energy.sources.find(source);
        if (use == run.energy.sources.end()) return std::nullopt;
        return ratio(use->second.joules, unit == Unit::watts ? run.run_seconds.max : 1);
      };
      list.push_back({id, name + hardware_of_source(source), Topic::energy, unit, amount,
                      std::nullopt, Noise::of_measurement});
    };
    add("joules", "Energy of ", Unit::joules);
    add("watts", "Mean power of ", Unit::watts);
  }
}

}  // namespace

std::vector<RunQuantity> run_quantities(const Summary& before, const Summary& after,
                                        const Gates& gates) {
  RunQuantities list;
  add_run_quantities(list, before, gates);
  add_balance_quantities(list, after);
  add_memory_quantities(list, before, after, gates);
  add_count_quantities(list, before, after, gates);
  add_energy_quantities(list, before, after);
  return list;
}

}  // namespace kp
