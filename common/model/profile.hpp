#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/arithmetic.hpp"
#include "model/call_tree.hpp"
#include "model/device_use.hpp"
#include "model/energy.hpp"
#include "model/gpu_counts.hpp"
#include "model/hardware.hpp"
#include "model/interruption.hpp"
#include "model/metrics.hpp"

namespace kp {

/// How kernel times were taken.
enum class TimingMethod : std::uint8_t {
  host,     ///< All back ends are synchronous.
  fenced,   ///< Between fences.
  device,   ///< By the device itself.
  launch,   ///< Asynchronous and unfenced: these are not kernel times.
  unknown,  ///< The file does not say.
};

constexpr std::string_view method_name(TimingMethod method) {
  constexpr std::array<std::string_view, 5> names{"host", "fenced", "device", "launch", "unknown"};
  return names.at(static_cast<std::size_t>(method));
}

struct Allocation {
  std::string label;
  std::uint64_t bytes = 0;
  std::uint64_t address = 0;
  std::size_t made_in = 0;  ///< A node of the call tree.
};

/// The spaces of one `space_family` together. Its peak is not the sum of theirs.
struct MemoryFamily {
  std::string name;
  std::uint64_t peak_bytes = 0;
  std::vector<Allocation> at_peak;  ///< Live when the peak was first reached; largest first.
};

/// Some allocations of one name.
struct ViewBytes {
  std::string name;
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;
};

/// From `seconds` on, until the next point.
struct MemoryPoint {
  double seconds = 0;
  std::uint64_t bytes = 0;
};

struct MemorySpace {
  std::string name;
  std::uint64_t peak_bytes = 0;
  double peak_seconds = 0;
  std::vector<std::string> peak_regions;  ///< Those open at the peak, outermost first.
  std::vector<ViewBytes> at_peak;         ///< Largest first.
  std::vector<ViewBytes> leaked;          ///< Likewise. Kokkos's scratch memory is not among them.
  std::vector<MemoryPoint> timeline;      ///< Thinned out, but with the highest point of each part.
};

/// All Views of one name, in any space.
struct ViewUse {
  std::uint64_t allocations = 0;
  std::uint64_t reallocations = 0;  ///< Those that only replaced a freed one.
  std::uint64_t bytes = 0;          ///< Summed over the allocations.
  std::uint64_t initializations = 0;
  double initialization_seconds = 0;
  double destruction_seconds = 0;
  Sites sites{};  ///< Of the allocations.
  /// Host memory that was new to the process and then used, and what its page faults cost one
  /// thread.
  std::uint64_t fresh_bytes = 0;
  double page_fault_seconds = 0;
  double allocator_seconds = 0;  ///< To get the memory from the system or a GPU, and give it back.

  ViewUse& operator+=(const ViewUse& other) {
    allocations += other.allocations;
    reallocations += other.reallocations;
    bytes = byte_sum(bytes, other.bytes);
    initializations += other.initializations;
    initialization_seconds += other.initialization_seconds;
    destruction_seconds += other.destruction_seconds;
    sites += other.sites;
    fresh_bytes = byte_sum(fresh_bytes, other.fresh_bytes);
    page_fault_seconds += other.page_fault_seconds;
    allocator_seconds += other.allocator_seconds;
    return *this;
  }
};

struct DualViewUse {
  std::uint64_t syncs_to_device = 0;
  std::uint64_t syncs_to_host = 0;
  std::uint64_t modifications = 0;

  DualViewUse& operator+=(const DualViewUse& other) {
    syncs_to_device += other.syncs_to_device;
    syncs_to_host += other.syncs_to_host;
    modifications += other.modifications;
    return *this;
  }
};

/// One way in which the input was imperfect or over a limit.
struct RepairNote {
  std::string id;
  std::uint64_t count = 0;
  std::string message;
};

struct RunInfo {
  std::string host;
  std::int64_t pid = 0;
  int rank = 0;
  int job_ranks = 0;  ///< How many the launcher started; 0 if it does not say.
  std::vector<std::string> command;
  double started = 0;                           ///< In seconds since 1970.
  bool finalized = true;                        ///< False after an exit without `Kokkos::finalize`.
  std::map<std::string, std::string> metadata;  ///< Kokkos's, and the application's.
};

/// What kp's callbacks for fences took, from which a report estimates kp's own time in all events.
/// Each back end raises its own two callbacks for a global fence.
struct CallbackCost {
  std::uint64_t fences = 0;
  std::uint64_t callbacks = 0;
  double seconds = 0;
};

/// The counts are of the ranks on which a measurement ran: each can be switched off, or can fail.
/// Time in MPI and blocked time then count as host code.
struct Accounting {
  std::uint64_t with_mpi = 0;
  std::uint64_t with_blocked = 0;
  std::uint64_t with_samples = 0;
  std::uint64_t with_slices = 0;
  double sample_seconds = 0;     ///< What one sample stands for; of several ranks, the most.
  double core_wait_seconds = 0;  ///< In which the thread that started Kokkos waited for a core.
  CallbackCost callback_cost{};

  Accounting& operator+=(const Accounting& other) {
    with_mpi += other.with_mpi;
    with_blocked += other.with_blocked;
    with_samples += other.with_samples;
    with_slices += other.with_slices;
    sample_seconds = std::max(sample_seconds, other.sample_seconds);
    core_wait_seconds = to_nanoseconds(core_wait_seconds + other.core_wait_seconds);
    callback_cost = {callback_cost.fences + other.callback_cost.fences,
                     callback_cost.callbacks + other.callback_cost.callbacks,
                     to_nanoseconds(callback_cost.seconds + other.callback_cost.seconds)};
    return *this;
  }
  bool has_any() const { return with_mpi + with_blocked + with_samples + with_slices > 0; }
};

/// What a process's `Profile` and a `JobProfile` have in common. Parts that no tool asked for are
/// empty.
struct Measurements {
  double seconds = 0;
  CallTree tree{CallNode{}};
  MetricTable metrics;  ///< Gives the keys in `tree` their meaning.
  std::uint64_t process_peak_kb = 0;
  /// The region and the window that `select` has cut this to, if any. Never stored.
  std::string focus;
  std::optional<Period> window;
  bool had_overlapping_kernels = false;  ///< Before that cut, after which it cannot be told.

  // The rest is only in a detailed profile. Maps are by label.
  bool complete = true;  ///< False if the run had not ended when this was taken.
  Interruption interruption;
  TimingMethod timing = TimingMethod::unknown;
  DeviceUse devices;
  GpuBursts gpu_bursts;
  CountsByKernel gpu_counts;
  Energy energy;
  Hardware hardware;
  RunInfo run;
  std::map<std::string, Timing> sections;
  std::map<std::string, ViewUse> views;
  std::map<std::string, DualViewUse> dual_views;
  Accounting accounting;
  CodeTable code;

  bool has_gpu_estimates() const { return gpu_bursts.count > 0; }
  bool is_cut() const { return !focus.empty() || window.has_value(); }
};

/// What was recorded of one process, as plain data.
struct Profile : Measurements {
  std::vector<MemoryFamily> memory_families;  ///< Not kept in a profile's file.
  std::vector<MemorySpace> memory;
  std::vector<RepairNote> repairs;
};

}  // namespace kp
