#pragma once

#include <tuple>
#include <vector>

#include "model/profile.hpp"
#include "record/device_ledger.hpp"
#include "record/memory_ledger.hpp"
#include "record/snapshot/accounts_snapshot.hpp"
#include "record/span_stack.hpp"

namespace kp {

/// Reporters share a profile if they agree in all of this.
struct ProfileVariant {
  std::uint8_t selectors_before = 0;  ///< How many filters and samplers come before them.
  bool with_device_times = false;
  bool with_accounts = false;  ///< Without them, MPI calls are left out as well.

  bool operator<(const ProfileVariant& other) const {
    return std::tie(selectors_before, with_device_times, with_accounts) <
           std::tie(other.selectors_before, other.with_device_times, other.with_accounts);
  }
};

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

  /// Open spans count up to their assumed end.
  Profile profile(const ProfileVariant& variant) const;
  /// What is open, less what is known to have thrown.
  std::vector<OpenWork> open_work() const;
};

}  // namespace kp
