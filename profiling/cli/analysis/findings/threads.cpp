// The findings on the host's threads: `oversubscribed` and `thread-imbalance`.
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

/// The part of a kernel's time on the average rank that a metric of its parallel regions stands
/// for.
double part_of_kernel(const JobRow& kernel, MetricKey key) {
  return kernel.rank_seconds.mean() *
         ratio(kernel.metrics.number(key), kernel.metrics.number(metric::parallel_seconds));
}

void add_oversubscribed(Adviser& adviser) {
  const Summary& summary = adviser.summary;
  const Hardware& host = summary.hardware;
  const double threads_per_core = static_cast<double>(host.threads) / host.cores;
  // What the cores did not spend on the threads' work, they spent on switching between them.
  double lost = 0;
  for (const JobRow& kernel : summary.kernels) {
    lost +=
        std::max(0.0, part_of_kernel(kernel, metric::parallel_seconds) -
                          threads_per_core * part_of_kernel(kernel, metric::mean_thread_seconds));
  }
  adviser.add("oversubscribed", "(the whole job)", {},
              std::string(summary.rank_count() > 1 ? "A rank" : "The process") + " has " +
                  counted(host.threads, "thread") + " on " + counted(host.cores, "core"),
              "Give it a core for each thread (srun -c, or mpirun --map-by slot:PE=N), or set "
              "OMP_NUM_THREADS=" +
                  std::to_string(host.cores) + '.',
              {adviser.matters(lost) ? lost : 0});
}

void check_balance(Adviser& adviser, const JobRow& kernel) {
  constexpr double least_imbalance = 1.25;
  constexpr double least_share = 0.03;
  constexpr double least_call_seconds = 20e-6;  // In a shorter one, threads differ by their caches.
  constexpr double least_calls = 5;  // One call can be uneven by chance, as by its page faults.
  const double calls = adviser.summary.per_rank(kernel.timing.calls);
  const double mean = part_of_kernel(kernel, metric::mean_thread_seconds);
  const double slowest = part_of_kernel(kernel, metric::slowest_thread_seconds);
  if (slowest < least_imbalance * mean || !adviser.matters(slowest - mean, least_share) ||
      slowest < least_call_seconds * calls || calls < least_calls)
    return;
  adviser.add("thread-imbalance", kernel.label, kernel.sites,
              "Its threads work for " + rounded_text(100 * thread_efficiency(kernel).value_or(0)) +
                  "% of its time, and then wait for the slowest",
              "If its iterations differ in cost, use Kokkos::Schedule<Kokkos::Dynamic>. If they "
              "are few, make an inner loop parallel too.",
              {slowest - mean});
  adviser.doubt_if_cores_were_shared(adviser.findings.back());
}

}  // namespace

void check_threads(Adviser& adviser) {
  if (adviser.is_oversubscribed()) return add_oversubscribed(adviser);
  for (const JobRow& kernel : adviser.summary.kernels) {
    if (is_applications(kernel) && thread_efficiency(kernel)) check_balance(adviser, kernel);
  }
}

}  // namespace kp
