#pragma once

#include <pthread.h>

#include <cstdint>
#include <ctime>
#include <optional>

namespace kp {

/// Tells how long a thread did not run, from the gap between the wall clock and its CPU clock.
class ThreadUsage {
 public:
  struct Gap {
    std::uint64_t blocked_ns = 0;  ///< It waited for a file, a timer or a lock.
    std::uint64_t waiting_ns = 0;  ///< It could have run, but others had the cores.
  };

  /// For the calling thread. Nothing on a system that cannot tell.
  static std::optional<ThreadUsage> start(std::uint64_t now_ns);

  /// Since the last call. Another thread may call this on a copy.
  Gap take(std::uint64_t now_ns);

 private:
  std::uint64_t waiting_part_of(std::uint64_t gap_ns);

#ifdef __linux__
  pthread_t thread_ = pthread_self();
  long id_ = 0;
  clockid_t clock_{};
  std::uint64_t wall_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
  std::uint64_t queued_ns_ = 0;
  long voluntary_switches_ = -1;
  long preemptions_ = -1;
#endif
};

}  // namespace kp
