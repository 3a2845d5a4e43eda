#pragma once

#include <cstring>
#include <optional>
#include <unordered_map>

#include "base/reentrant_mutex.hpp"
#include "base/system/host_resources.hpp"
#include "kp/events.hpp"
#include "model/profile.hpp"
#include "record/labels.hpp"

namespace kp {

/// Kokkos raises no event before an allocation or after a free, and most of what a large View costs
/// on the host comes later still, as page faults in the first kernel that writes it. So this notes
/// which Views get memory that is new to the process, and prices that by a small trial. Any thread
/// may use it.
class AllocationCosts {
 public:
  /// Asking the system about a smaller block would cost more than allocating it.
  static bool watches(const char* space, std::uint64_t bytes) {
    constexpr std::uint64_t least_bytes = std::uint64_t{1} << 20U;
    return bytes >= least_bytes && std::strcmp(space, "Host") == 0;
  }

  /// For a block that it `watches`. `label` is null for a free.
  void see_large_block(const MemoryEvent& event, const Label* label);
  /// A GPU's driver has taken that long to allocate the View.
  void add_driver_time(const Label& label, std::uint64_t ns);

  /// Of each `ViewUse`, only the fresh bytes and the two times that follow them are set.
  std::unordered_map<const Label*, ViewUse> image();

 private:
  ReentrantMutex mutex_;
  SingleWriterAtomic<bool> is_changing_;  ///< A signal handler gets past the lock.
  std::unordered_map<const Label*, ViewUse> views_;
  std::unordered_map<const void*, std::pair<const Label*, std::uint64_t>> fresh_blocks_;
  std::optional<FreshMemoryCost> cost_;
};

}  // namespace kp
