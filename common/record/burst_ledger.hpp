#pragma once

#include "record/device_ledger.hpp"
#include "record/ratio_estimate.hpp"

namespace kp {

/// In a light run, the GPU's records cover only some bursts. This adds up the `DeviceLedger` of
/// each burst, and estimates from them what the ledger of the whole run would hold. The caller
/// locks.
///
/// A burst stands for the time up to halfway to its neighbours. The first sees the program start,
/// which tells little of what follows, so it stands for nothing more unless it is the only one.
class BurstLedger {
 public:
  /// The host's exact counts so far, of GPU kernels and copies.
  using Calls = std::unordered_map<const Node*, std::uint64_t>;

  void begin_burst(double now, Calls calls);
  void end_burst(double now, const Calls& calls, DeviceLedger::Image gpu);
  bool is_empty() const { return !last_ && bursts_.count == 0; }

  /// After the end of a burst. A Kokkos node's slices are the weighted calls and GPU time that the
  /// bursts saw, for `gpu_slices_of_calls`.
  DeviceLedger::Image estimate(double now, const Calls& calls) &&;

 private:
  struct Burst {
    Period period;
    Calls calls;  ///< Those within it.
    DeviceLedger::Image gpu;
  };

  struct NodeSum {
    DeviceLedger::NodeTime seen;
    RatioEstimate seconds;
    double first_share = 0;  ///< Of the first burst's time. Only for external work.
  };

  void add_last_burst(double stands_until);
  void add_kokkos_work(const Burst& burst, double weight, Period stands_for);
  void add_external_work(const Burst& burst, double weight, Period stands_for);
  void add_busy_and_idle_time(const Burst& burst, double weight, Period stands_for);
  double unhindered_pace(double now, const Calls& calls) const;

  double burst_begin_ = 0;
  Calls calls_at_begin_;
  std::optional<Burst> last_;  ///< Its weight is known only when the next one begins.
  double added_until_ = 0;
  double first_gap_seconds_ = 0;

  GpuBursts bursts_;
  std::unordered_map<const Node*, NodeSum> of_kokkos_;  ///< Estimated by the call.
  /// Nothing counts these between the bursts, so they are estimated by the second.
  std::map<std::pair<const Node*, const Label*>, NodeSum> external_;
  RatioEstimate absent_work_;  ///< Of external work that no burst has seen so far.
  RatioEstimate calls_by_second_;
  DeviceLedger::Image weighted_;  ///< Only what is not by call path, and the idle time.
};

/// A node's GPU time by slice: the host's exact `calls` there, each as long as the nearest bursts
/// found. `of_bursts` are the node's slices in an estimate.
Slices gpu_slices_of_calls(Slices calls, Slices of_bursts);

}  // namespace kp
