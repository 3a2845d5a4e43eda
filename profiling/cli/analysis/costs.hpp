// The time that a profile shows for a copy or fence is not what dropping it would save. Part of
// that time is kp's own, and on a GPU most of it can be a wait for kernels that must run anyway.
#pragma once

#include <vector>

#include "model/job_profile.hpp"

namespace kp {

/// What kp itself takes, by what was timed in this run or else by typical figures.
struct OwnCost {
  explicit OwnCost(const Measurements& job);

  /// For one call, from before its begin to after its end.
  double per_call(Kind kind) const;
  /// The part of that which falls between the two readings of the clock.
  double inside_call() const { return callback_seconds / 2; }
  /// On the host, for each kernel, copy or memset of which the GPU keeps a record.
  double gpu_record_seconds = 1.7e-6;  ///< In a light run, only the bursts pay for it.

  double callback_seconds = 40e-9;
  double fence_seconds = 2 * callback_seconds;
};

/// An estimate of all that, summed over the ranks.
double own_seconds_in(const Measurements& job);

/// Some copies, fences or launches, summed over the ranks.
struct Waits {
  std::uint64_t calls = 0;
  double host_seconds = 0;  ///< Without kp's own time, like the next.
  /// For which the GPU was idle in them or because of them, or did their own work.
  double gpu_seconds = 0;

  Waits& operator+=(const Waits& other) {
    calls += other.calls;
    host_seconds += other.host_seconds;
    gpu_seconds += other.gpu_seconds;
    return *this;
  }
};

/// For each node. `within` is `metrics_within` of the job's tree. A kernel's are of its launches,
/// without the fences inside.
std::vector<Waits> waits_of(const Measurements& job, const std::vector<MetricValues>& within);

}  // namespace kp
