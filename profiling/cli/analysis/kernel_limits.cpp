#include "cli/analysis/kernel_limits.hpp"

#include <algorithm>
#include <optional>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

/// By the value of `Bound`.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> verdict_words{
    {{"memory", "memory"},
     {"compute", "compute"},
     {"neither", "neither"},
     {"too_short", "(too short)"},
     {"overlapped", "(overlapped)"},
     {"shared", "(GPU shared)"},
     {"few_samples", "(few samples)"}}};

/// The rates of the usable calls are taken for all calls, so those must be nearly all. And one
/// burst may see only one phase of a long kernel.
std::optional<Bound> why_no_figures(const GpuCounts& counts) {
  constexpr double least_usable_share = 0.9;
  constexpr double least_samples = 10;
  constexpr double least_bursts = 3;
  const std::array<std::pair<double, Bound>, 3> losses{
      {{counts[Count::too_short_seconds], Bound::too_short},
       {counts[Count::overlapped_seconds], Bound::overlapped},
       {counts[Count::shared_seconds], Bound::shared}}};
  double seen = counts[Count::usable_seconds];
  for (const auto& [seconds, verdict] : losses) seen += seconds;
  if (counts[Count::usable_seconds] < least_usable_share * seen)
    return std::max_element(losses.begin(), losses.end())->second;
  if (counts[Count::samples] < least_samples || counts[Count::bursts] < least_bursts ||
      counts[Count::seconds] == 0)
    return Bound::few_samples;
  return std::nullopt;
}

}  // namespace

std::string_view verdict_key(Bound verdict) {
  return verdict_words.at(static_cast<std::size_t>(verdict)).first;
}

std::string_view verdict_text(Bound verdict) {
  return verdict_words.at(static_cast<std::size_t>(verdict)).second;
}

KernelLimits::KernelLimits(const GpuCounts& counts, double gpu_seconds)
    : samples(counts[Count::samples]) {
  if (const std::optional<Bound> obstacle = why_no_figures(counts)) {
    verdict = *obstacle;
    return;
  }
  const auto rate = [&](Count count) { return counts[count] / counts[Count::seconds]; };
  const auto share = [&](Count count) { return std::min(1.0, rate(count)); };
  read_bytes = rate(Count::read_bytes) * gpu_seconds;
  written_bytes = rate(Count::written_bytes) * gpu_seconds;
  bytes_per_second = rate(Count::read_bytes) + rate(Count::written_bytes);
  bandwidth_share = share(Count::memory_seconds);
  l2_share = share(Count::l2_seconds);
  l1_share = share(Count::l1_seconds);
  compute_share = share(Count::compute_seconds);
  fp64_share = share(Count::fp64_seconds);
  active_share = share(Count::active_seconds);
  verdict = highest_share() < binding_share   ? Bound::neither
            : memory_share() >= compute_share ? Bound::memory
                                              : Bound::compute;
}

double KernelLimits::memory_share() const {
  return std::max({bandwidth_share, l2_share, l1_share});
}

double KernelLimits::highest_share() const { return std::max(memory_share(), compute_share); }

double KernelLimits::headroom() const { return ratio(1, highest_share()); }

std::string_view KernelLimits::busiest_unit() const {
  const double highest = highest_share();
  if (highest == bandwidth_share) return "memory";
  if (highest == l2_share) return "L2 cache";
  if (highest == l1_share) return "L1 cache";
  return fp64_share >= 0.95 * highest ? "FP64" : "instructions";
}

}  // namespace kp
