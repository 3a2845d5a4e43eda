// What the core and a module for one vendor's GPUs know of each other. They are built together, so
// this is not part of the installed interface.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "model/hardware.hpp"
#include "record/counter_ledger.hpp"
#include "record/device_record.hpp"

namespace kp {

/// The core's side. None of these throws.
class DeviceSink {
 public:
  /// On the thread that queues work for a GPU, before any record of that work.
  virtual void launching(std::uint64_t launch) noexcept = 0;
  /// On the thread for which the driver has just allocated memory, in that time.
  virtual void allocated(std::uint64_t ns) noexcept = 0;
  /// The clock for the records' times.
  virtual std::uint64_t now_ns() const noexcept = 0;
  /// On any thread.
  virtual void finished(std::vector<DeviceRecord>& records) noexcept = 0;
  /// Work ran of which there is no record, or one without times.
  virtual void dropped(std::uint64_t records) noexcept = 0;
  /// The vendor's library has given up, and no more launches or records will come.
  virtual void failed(std::string_view error, std::string_view details) noexcept = 0;

  // Around each burst in which the GPU's counters are sampled, on the monitor's own thread.
  virtual void counting(std::uint32_t gpu) noexcept = 0;
  virtual void counted(std::vector<CounterSample> samples) noexcept = 0;
  /// Inside a `catch`, whose exception tells the user why there are no more samples.
  virtual void counters_failed() noexcept = 0;

 protected:
  ~DeviceSink() = default;
};

/// The module's side. It reports to its sink from when it is opened, and is never destroyed.
class DeviceMonitor {
 public:
  /// Hands over the records that are ready. Like `stop`, it does not wait for a GPU.
  virtual void collect() = 0;
  /// Hands over all, counts work that has not ended as dropped, and lets go of the GPUs.
  virtual void stop() = 0;
  /// With the model's name. It must not call the driver, in which a signal may have landed.
  virtual std::optional<std::pair<std::string, GpuModel>> model_of(std::uint32_t /*gpu*/) const {
    return std::nullopt;
  }

  // All below that throw tell the user why. A monitor need not have any of them.

  /// Samples the GPU's counters now and then, until `stop`.
  virtual void start_counters() { throw std::runtime_error("kp knows no counters of this GPU"); }

  /// For a light run: from now on, watches for what would make `pause` unsafe.
  virtual void prepare_to_pause() { throw std::runtime_error("kp cannot detach from this GPU"); }
  /// Undoes that.
  virtual void never_pause() {}
  /// False while the GPU may be working. Throws if it will never be safe, as after `never_pause`.
  virtual bool can_pause_now() { return false; }
  /// Hands over all records, and then costs the application nothing until `resume`.
  virtual void pause() {}
  /// If it throws, it stays paused.
  virtual void resume() {}

 protected:
  ~DeviceMonitor() = default;
};

/// A module that `back_ends` names exports this as `kp_open_device_monitor`. If the GPUs cannot be
/// timed, it leaves nothing attached, and throws a `std::exception` that tells the user why.
using OpenDeviceMonitor = DeviceMonitor*(DeviceSink& sink);

}  // namespace kp
