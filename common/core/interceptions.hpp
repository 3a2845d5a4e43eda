#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/single_writer_atomic.hpp"
#include "kp/api.hpp"
#include "model/profile.hpp"

namespace kp {

class ToolChain;

enum class Intercepted : std::uint8_t { mpi_calls, parallel_regions };

/// A second base, for the tool that intercepts the program's calls of other libraries.
class KP_API CallInterceptor {
 public:
  virtual ~CallInterceptor();

  /// Called as the run starts and then, for libraries that are loaded later, at an event every few
  /// milliseconds, on one thread at a time. A program without that library is no failure. If the
  /// calls cannot be timed, it throws a `std::exception` that tells the user why, and is not called
  /// for them again.
  virtual void intercept(Intercepted calls) = 0;
};

/// Keeps each interception going that the user has not switched off, until it fails.
class Interceptions {
 public:
  /// The chain's tools have been loaded.
  void start(ToolChain& chain);
  void update_if_due(std::uint64_t now_ns);

  bool is_switched_on(Intercepted calls) const { return of(calls).is_on; }
  bool works(Intercepted calls) const { return of(calls).is_on && of(calls).failure == nullptr; }
  void add_failures_to(std::vector<RepairNote>& notes) const;

 private:
  struct State {
    SingleWriterAtomic<bool> is_on;
    SingleWriterAtomic<const RepairNote*> failure;
  };

  const State& of(Intercepted calls) const { return states_[static_cast<std::size_t>(calls)]; }

  CallInterceptor* interceptor_ = nullptr;
  std::array<State, 2> states_;
  std::atomic<std::uint64_t> next_ns_{UINT64_MAX};  ///< The highest value while an update runs.
};

/// Inside a `catch`: says why a measurement failed. Returns a note that lives for good.
const RepairNote* note_failed_measurement(const char* id, const std::string& before,
                                          const std::string& after);

}  // namespace kp
