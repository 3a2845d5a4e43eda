#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "core/energy_schedule.hpp"
#include "kp/api.hpp"
#include "model/profile.hpp"

namespace kp {

class Clock;
class ToolChain;

struct EnergyReading {
  std::string counter;  ///< Unique in the job, and the same for all ranks that share the counter.
  double joules = 0;    ///< Since any instant before the run.
  double wraps_at = 0;  ///< If not 0, the counter starts again from 0 at this many joules.
};

/// One kind of energy counter. One thread at a time uses it.
class KP_API EnergySource {
 public:
  virtual ~EnergySource();

  virtual const char* name() const = 0;
  /// May take milliseconds. Leaves out the counters that cannot be read.
  virtual std::vector<EnergyReading> read() = 0;
};

using EnergySources = std::vector<std::unique_ptr<EnergySource>>;

/// A second base, for the tool that wants the run's energy.
class KP_API EnergyMeasuring {
 public:
  virtual ~EnergyMeasuring();

  /// On the thread that starts Kokkos, so what is slow belongs in the first reading.
  virtual EnergySources open_energy_sources() = 0;
};

/// Adds up the energy counters. The watcher reads them, since a reading would hold up the
/// application.
class EnergyMeter {
 public:
  EnergyMeter(ToolChain& chain, bool is_passive);

  void start(const Clock& clock) { clock_ = &clock; }
  /// For the watcher, every second.
  void read();
  /// Takes the last reading. A process must not exit while the watcher is inside a vendor's
  /// library.
  void stop();
  void resume() { is_stopped_ = false; }

  /// Adds nothing if the run is too short, or the readings cover too little of it.
  void add_to(Profile& profile);

 private:
  struct Counter {
    double last_joules = 0;
    double last_seconds = 0;
    double joules = 0;
    double seconds = 0;  ///< That `joules` cover.
  };

  void read_sources();
  void add(const char* source, const EnergyReading& reading, double now);

  const Clock* clock_ = nullptr;
  EnergySources sources_;
  EnergySchedule schedule_;
  std::atomic<bool> is_reading_{false};
  std::atomic<bool> is_stopped_{false};
  std::atomic<bool> has_read_{false};

  ReentrantMutex mutex_;
  std::map<std::string, std::map<std::string, Counter>> counters_by_source_;
  Slices slices_;
};

}  // namespace kp
