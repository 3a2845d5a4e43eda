#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <random>
#include <unordered_map>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "record/host_ledger.hpp"
#include "record/last_wait.hpp"
#include "record/slice_ledger.hpp"
#include "record/span_stack.hpp"

namespace kp {

/// What the `Accountant` keeps for one thread.
struct ThreadAccount {
  static inline const std::atomic<std::uint64_t> no_progress{0};

  /// Whether the thread must stop for a checkpoint, at an event that came at `now`.
  bool is_due(Ticks now) const {
    return KP_UNLIKELY(now >= deadline) || KP_UNLIKELY(has_sampler_moved());
  }
  bool has_sampler_moved() const {
    return sampler_progress->load(std::memory_order_relaxed) != seen_progress;
  }

  bool sees_switches() const { return sampler != nullptr && sampler->sees_switches(); }

  /// Its thread has ended. The ledgers go on with the next one.
  void forget_thread() {
    const std::lock_guard lock(mutex);
    deadline = 0;
    sampler_progress = &no_progress;
    seen_progress = 0;
    sampler.reset();
    usage.reset();
    has_thread = false;
    is_starter = false;
  }

  /// Outside its regions, a thread that did not start Kokkos is no part of the run.
  bool is_host_time(Whereabouts where) const {
    return where.is_host_code && (is_starter || where.node->parent != nullptr);
  }

  // For the owning thread alone.
  Ticks deadline = 0;  ///< The next look, or the end of the slice.
  const std::atomic<std::uint64_t>* sampler_progress = &no_progress;
  std::uint64_t seen_progress = 0;
  std::minstd_rand random;
  double checkpoint_cost_ns = 500;
  std::vector<std::int32_t> allocations_until_backtrace;  ///< By the label's id.
  std::int32_t callbacks_until_timed = 0;
  std::uint64_t driver_allocation_ns =
      0;  ///< Of the last, until Kokkos says which View it was for.
  LastWait last_wait;

  /// Guards the rest.
  ReentrantMutex mutex;
  SingleWriterAtomic<bool> is_changing;  ///< A signal handler gets past the lock.
  bool has_thread = false;
  bool is_starter = false;          ///< It initialized Kokkos.
  std::uint64_t checkpoint_ns = 0;  ///< The last.
  std::uint64_t look_ns = 0;        ///< The random instant after which the next event stops.
  double ns_between_looks = 0;      ///< The mean with which `look_ns` was drawn.
  std::uint64_t waiting_ns = 0;     ///< For a core, anywhere.
  /// The same waits, by where the thread was. Only if it `sees_switches`, which makes that exact.
  std::unordered_map<const Node*, std::uint64_t> waiting_ns_by_node;
  std::unique_ptr<ThreadSampler> sampler;
  std::optional<ThreadUsage> usage;
  HostLedger host;
  SliceLedger slices;
};

}  // namespace kp
