#include <stdexcept>

#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/scaling.hpp"

namespace kp {
namespace {

/// A kernel's time is the sum over its rank's GPUs, which work at once. At least 1.
double gpus_per_rank(const Summary& run) {
  std::uint64_t uses = 0;
  for (const auto& [number, gpu] : run.devices.gpus) uses += gpu.ranks;
  return std::max(1.0, run.per_rank(uses));
}

std::string platform_of(const Summary& run) {
  std::string platform = back_end_of(run);
  for (const auto& [name, model] : run.hardware.gpus) platform += ", " + name;
  return platform;
}

std::vector<ScalingTime> scaling_times(const Summary& run) {
  const auto margin = [&](double sum) {
    return run.has_gpu_estimates() ? std::optional(run.per_rank(sum)) : std::nullopt;
  };
  std::vector<ScalingTime> times{
      {ScalingPart::run, "run", "Whole " + run.whole(), run.run_seconds.max}};
  for (const BudgetRow row : budget_rows) {
    times.push_back({ScalingPart::budget, std::string(budget_key(row)),
                     budget_title(row, run.is_device_timed()),
                     run.per_rank(run.budget.of(row).sum)});
  }
  if (const std::optional<GpuBudget>& gpu = run.gpu_budget) {
    times.push_back(
        {ScalingPart::gpu_budget, "kernels", "GPU in kernels", run.per_rank(gpu->kernel_seconds)});
    times.push_back(
        {ScalingPart::gpu_budget, "copies", "GPU in copies", run.per_rank(gpu->copy_seconds)});
    times.push_back({ScalingPart::gpu_budget, "idle", "GPU idle", run.per_rank(gpu->idle_seconds),
                     margin(run.devices.busy_margin_seconds)});
  }
  const double gpus = gpus_per_rank(run);
  for (const JobRow& kernel : run.kernels) {
    const double on_gpus =
        std::min(kernel.timing.seconds, kernel.metrics.number(metric::gpu_seconds));
    times.push_back({ScalingPart::kernel, std::string(kind_name(kernel.kind)), kernel.label,
                     run.per_rank(kernel.timing.seconds - on_gpus + on_gpus / gpus),
                     lacks_timed_calls(kernel)
                         ? std::nullopt
                         : margin(kernel.metrics.number(metric::gpu_margin_seconds) / gpus),
                     lacks_timed_calls(kernel)});
  }
  return times;
}

}  // namespace

ScalingRun::ScalingRun(std::string source, const Repeats& repeated)
    : path(std::move(source)),
      parameters(tags_of(repeated.fastest())),
      repeats(repeated.runs().size()),
      times(scaling_times(repeated.fastest())),
      timing(repeated.fastest().timing),
      command(comparable_command(repeated.fastest())),
      platform(platform_of(repeated.fastest())),
      warnings(repeated.warnings()) {
  const Summary& run = repeated.fastest();
  if (!run.detailed)
    throw std::runtime_error(
        path + ": kp scale needs profiles: a timer file has no threads, tags or budget");
  if (const auto reason = run.why_not_whole())
    throw std::runtime_error(
        formatted("{}: kp scale needs whole runs, and this one {}", path, *reason));
  parameters.try_emplace("ranks", std::to_string(run.rank_count()));
  if (run.hardware.threads > 0)
    parameters.try_emplace("threads", std::to_string(run.hardware.threads));
  for (const Summary& repeat : repeated.runs())
    slowest_repeat_seconds = std::max(slowest_repeat_seconds, repeat.run_seconds.max);
  overhang_seconds = run.run_seconds.max - run.run_seconds.mean();
  if (run.has_spreads() && run.has_budget_spreads)
    imbalance_seconds = run.seconds_outside_mpi.max - run.seconds_outside_mpi.mean();
  for (const JobRow& kernel : run.kernels) {
    JobRow& named = kernel_labels.emplace_back();
    named.kind = kernel.kind;
    named.label = kernel.label;
    named.is_type_name = kernel.is_type_name;
  }
  if (gpus_per_rank(run) > 1)
    warnings.emplace_back("A rank used several GPUs, so each kernel's time is the average GPU's.");
  if (run.hardware.cores > 0 && run.hardware.threads > run.hardware.cores) {
    warnings.push_back(
        formatted("It had {} on {}, so its efficiency says little about the program.",
                  counted(run.hardware.threads, "thread"), counted(run.hardware.cores, "core")));
  } else if (core_wait_share(run) >= busy_machine_share) {
    warnings.push_back(
        formatted("It waited for a core for {}% of its time, so its times are too long.",
                  rounded_text(100 * core_wait_share(run))));
  }
}

}  // namespace kp
