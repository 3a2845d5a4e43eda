#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "model/call_tree.hpp"
#include "model/device_use.hpp"
#include "model/hardware.hpp"
#include "record/busy_time.hpp"
#include "record/device_record.hpp"
#include "record/idle_ledger.hpp"
#include "record/open_span.hpp"

namespace kp {

/// Gives the records of a GPU, which come late and in any order, to the call paths that launched
/// their work. The caller locks.
///
/// No record says that it is the last of its launch, nor any launch that it is the last of its
/// Kokkos kernel. So both stay open until many newer launches have come.
class DeviceLedger {
 public:
  struct NodeTime {
    Timing timing;                    ///< Its calls are those of which a record has come.
    std::uint64_t waiting_calls = 0;  ///< The others, whose record may yet come.
    Slices slices;
    LaunchShapes shapes;
    MetricValues metrics;
  };

  struct Image {
    std::unordered_map<const Node*, NodeTime> of_kokkos;
    /// By the node that it was launched in, which is null for the root, and by its name.
    std::map<std::pair<const Node*, const Label*>, NodeTime> external;
    DeviceUse use;
    Hardware hardware;  ///< Only the GPUs. The monitor knows them.
    Slices busy_slices;
    IdleLedger::Image idle;
    std::vector<RepairNote> notes;  ///< On kernel calls that have no record, and on estimates.
    GpuBursts bursts;               ///< Only in an estimate.
    CountsByKernel counts;          ///< From the `CounterLedger`.
  };

  explicit DeviceLedger(Recorder& recorder) : recorder_(recorder) {}

  void add_launch(std::uint64_t id, const LaunchOrigin& origin);
  /// Returns whose work it is. Past their limit, its stream becomes `GpuUse::other_streams`.
  SpanKey add_record(DeviceRecord& record);
  void add_stay(const HostStay& stay) { idle_.add(stay); }
  /// After some launches, records or stays have been added.
  void settle_stays();
  /// No more records will come.
  void close();

  /// If `gpus_are_idle`, no record is to come, and calls without one count with no time.
  Image image(bool gpus_are_idle, const std::optional<HostStay>& unfinished) const;

 private:
  struct Launch {
    std::uint64_t id = 0;
    LaunchOrigin origin;
    std::uint64_t number = 0;  ///< Counts them from 1.
    bool has_record = false;
  };

  /// One call of a Kokkos kernel or copy.
  struct Call {
    const Node* node = nullptr;
    std::size_t launches = 0;
    std::uint64_t ns = 0;
    bool has_record = false;
  };

  void retire_oldest(std::deque<Launch>& launches);
  void add_to_stream(DeviceRecord& record);
  void add_details(const Node* node, NodeTime& time, const DeviceRecord& record,
                   bool counts_as_call) const;
  const Label& add_external(const Node* node, const DeviceRecord& record);

  Recorder& recorder_;
  std::deque<Launch> recent_;
  std::deque<Launch> overdue_;  ///< Older ones that still had no record.
  std::unordered_map<std::uint64_t, Launch*> launch_by_id_;
  std::unordered_map<std::uint64_t, Call> call_by_span_id_;
  std::unordered_map<const Label*, const Label*> name_by_symbol_;

  Image closed_;
  BusyTime any_gpu_busy_;
  BusyTime any_kernel_running_;
  IdleLedger idle_;
  std::uint64_t launches_ = 0;
  std::uint64_t settled_launches_ = 0;  ///< So many, from the first, are not waited for any more.
  std::uint64_t newest_recorded_ = 0;
  std::map<std::uint32_t, BusyTime> busy_by_gpu_;
};

}  // namespace kp
