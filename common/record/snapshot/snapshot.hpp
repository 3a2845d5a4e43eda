#pragma once

#include <vector>

#include "model/profile.hpp"
#include "record/device_ledger.hpp"
#include "record/memory_ledger.hpp"
#include "record/snapshot/accounts_snapshot.hpp"
#include "record/span_stack.hpp"

namespace kp {

/// A copy of all that is recorded, from which profiles are made while the application runs on.
struct Snapshot {
  std::vector<ThreadImage> threads;
  MemoryLedger::Image memory;
  DeviceLedger::Image devices;
  Annotations::Image annotations;
  Clock::Reading end;  ///< Read after those.
  AccountsImage accounts;
  std::uint64_t process_peak_kb = 0;
  bool detailed = false;
  MetricTable metrics;
  RunInfo run;  ///< Without its metadata.
  std::vector<RepairNote> repairs;

  /// For the tools that have that many filters and samplers before them. Open spans count up to
  /// their assumed end.
  Profile profile(std::uint8_t selectors_before, bool with_device_times) const;
  /// What is open, less what is known to have thrown.
  std::vector<OpenWork> open_work() const;
};

}  // namespace kp
