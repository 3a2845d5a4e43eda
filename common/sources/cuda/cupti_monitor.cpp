// Times an NVIDIA GPU's work by CUPTI's activity records. A callback in each of the driver's launch
// calls gives the correlation id that the records will carry. CUPTI's external ids would need a
// record of every such call as well, and cost over a microsecond more.
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/text/strings.hpp"
#include "base/vendor_library.hpp"
#include "core/device_monitor.hpp"
#include "sources/cuda/cupti_records.hpp"

namespace kp {
namespace {

/// The CUDA release of a version of CUPTI's interface, or 11 for any before 12. Within a release,
/// records grow only at their end.
constexpr std::uint32_t cuda_release(std::uint32_t version) {
  constexpr std::uint32_t first_of_cuda_12 = 18;
  constexpr std::uint32_t per_release_since_13 = 10'000;
  if (version >= per_release_since_13) return version / per_release_since_13;
  return version >= first_of_cuda_12 ? 12 : 11;
}

constexpr std::uint32_t built_for = cuda_release(CUPTI_API_VERSION);

/// A copy that is loaded already comes first, since a process must not hold two.
std::vector<std::string> places_of_cupti() {
  const std::string file = "libcupti.so." + std::to_string(built_for);
  std::vector<std::string> places{VendorLibrary::in_process};
  const auto add_toolkit = [&](const std::filesystem::path& libraries) {
    for (const char* folder : {"", "../extras/CUPTI/lib64", "../../../extras/CUPTI/lib64"})
      places.push_back(libraries / folder / file);
  };
  if (Dl_info runtime{}; dladdr(dlsym(RTLD_DEFAULT, "cudaGetDeviceCount"), &runtime) != 0)
    add_toolkit(std::filesystem::path(runtime.dli_fname).parent_path());
  places.push_back(file);
  // A program that links the runtime statically does not show where its toolkit is.
  if (const char* home = std::getenv("CUDA_HOME"))
    add_toolkit(std::filesystem::path(home) / "lib64");
  add_toolkit(KP_CUPTI_FOLDER);
  return places;
}

VendorLibrary open_cupti() {
  VendorLibrary library("CUPTI", setting::cupti_library, places_of_cupti(), {"cuptiGetVersion"});
  std::uint32_t version = 0;
  library.function<decltype(cuptiGetVersion)>("cuptiGetVersion")(&version);
  if (cuda_release(version) != built_for) {
    throw std::runtime_error("kp was built for the CUPTI of CUDA " + std::to_string(built_for) +
                             ", and this one has interface version " + std::to_string(version));
  }
  return library;
}

/// CUPTI, found at run time. The constructor throws a message for the user if no library fits
/// the headers of this build.
class Cupti {
  VendorLibrary library_ = open_cupti();

 public:
  /// Throws a message for the user unless `result` is success.
  void check(CUptiResult result, const char* call) const {
    if (result == CUPTI_SUCCESS) return;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
      throw std::runtime_error("Nsight or another tool holds CUPTI's one subscription");
    const char* name = nullptr;
    result_string(result, &name);
    throw std::runtime_error(std::string(call) + " failed with " +
                             (name != nullptr ? name : std::to_string(result)));
  }

#define KP_CUPTI_FUNCTION(member, name) \
  decltype(name)* const member = library_.function<decltype(name)>(#name)
  KP_CUPTI_FUNCTION(result_string, cuptiGetResultString);
  KP_CUPTI_FUNCTION(subscribe, cuptiSubscribe);
  KP_CUPTI_FUNCTION(unsubscribe, cuptiUnsubscribe);
  KP_CUPTI_FUNCTION(callback_name, cuptiGetCallbackName);
  KP_CUPTI_FUNCTION(enable_callback, cuptiEnableCallback);
  KP_CUPTI_FUNCTION(set_clock, cuptiActivityRegisterTimestampCallback);
  KP_CUPTI_FUNCTION(set_buffer_functions, cuptiActivityRegisterCallbacks);
  KP_CUPTI_FUNCTION(enable_records, cuptiActivityEnable);
  KP_CUPTI_FUNCTION(disable_records, cuptiActivityDisable);
  KP_CUPTI_FUNCTION(next_record, cuptiActivityGetNextRecord);
  KP_CUPTI_FUNCTION(dropped_records, cuptiActivityGetNumDroppedRecords);
  KP_CUPTI_FUNCTION(flush, cuptiActivityFlushAll);
#undef KP_CUPTI_FUNCTION
};

/// Buffers for CUPTI's records. The launching thread fills them, and a new buffer would cost it
/// a page fault for every twenty launches.
class BufferPool {
 public:
  /// About a thousand records.
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;

  BufferPool() { spare_.reserve(most_spare); }

  /// Null if there is no memory.
  std::uint8_t* take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return new (std::nothrow) std::uint8_t[buffer_bytes];
    std::uint8_t* buffer = spare_.back();
    spare_.pop_back();
    return buffer;
  }

  /// For the next buffer. CUPTI holds a buffer back while it has room and unfinished work, so this
  /// aims at buffers that fill within a second.
  std::size_t most_records() {
    using namespace std::chrono_literals;
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    const auto last_took = now - std::exchange(last_start_, now);
    if (last_took > 1s) most_records_ /= 4;
    if (last_took < 200ms) most_records_ *= 4;
    return most_records_ = std::clamp<std::size_t>(most_records_, 4, 4096);
  }

  void give_back(std::uint8_t* buffer) {
    const std::lock_guard lock(mutex_);
    if (spare_.size() < most_spare) return spare_.push_back(buffer);
    delete[] buffer;
  }

 private:
  static constexpr std::size_t most_spare = 16;

  std::mutex mutex_;
  std::vector<std::uint8_t*> spare_;
  std::size_t most_records_ = 16;
  std::chrono::steady_clock::time_point last_start_;
};

enum class DriverCall : std::uint8_t { other, launch_kernel, other_gpu_work, allocation };

/// The runtime and libraries such as cuBLAS all go through these functions of the driver.
DriverCall driver_call_named(std::string_view function) {
  const auto is = [&](std::string_view prefix) { return starts_with(function, prefix); };
  if (function == "cuLaunchKernel" || function == "cuLaunchKernel_ptsz")
    return DriverCall::launch_kernel;
  if (is("cuMemAlloc") || is("cuMemHostAlloc")) return DriverCall::allocation;
  const bool queues_work = (is("cuLaunch") && !is("cuLaunchHostFunc")) || is("cuGraphLaunch") ||
                           is("cuMemcpy") || is("cuMemset");
  return queues_work ? DriverCall::other_gpu_work : DriverCall::other;
}

class CuptiMonitor final : public DeviceMonitor {
 public:
  explicit CuptiMonitor(DeviceSink& sink) : sink_(sink) {
    cupti_.check(cupti_.subscribe(&subscriber_, on_callback, this), "cuptiSubscribe");
  }

  /// The monitor must outlive a failure here, since CUPTI has no way to forget buffer functions.
  void attach() {
    attached = this;
    try {
      watch_launches();
      watch_fatal_errors();
      cupti_.check(cupti_.set_clock(now_ns), "cuptiActivityRegisterTimestampCallback");
      cupti_.check(cupti_.set_buffer_functions(lend_buffer, take_buffer),
                   "cuptiActivityRegisterCallbacks");
      for (const CUpti_ActivityKind kind : RecordReader::kinds)
        cupti_.check(cupti_.enable_records(kind), "cuptiActivityEnable");
    } catch (...) {
      detach();
      throw;
    }
  }

  std::optional<std::pair<std::string, GpuModel>> model_of(std::uint32_t gpu) const override {
    const auto known = reader_.gpus().find(gpu);
    if (known == reader_.gpus().end()) return std::nullopt;
    return std::pair(known->second.name, known->second.model);
  }

  void collect() override { cupti_.flush(0); }

  void stop() override {
    cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped(0);
    detach();
  }

 private:
  void watch_launches() {
    for (CUpti_CallbackId id = 1; id < driver_calls_.size(); ++id) {
      const char* name = nullptr;
      if (cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS)
        driver_calls_[id] = driver_call_named(name);
      if (driver_calls_[id] != DriverCall::other) {
        cupti_.check(cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id),
                     "cuptiEnableCallback");
      }
    }
  }

  void detach() {
    for (const CUpti_ActivityKind kind : RecordReader::kinds) cupti_.disable_records(kind);
    cupti_.unsubscribe(subscriber_);
  }

  static void on_callback(void* monitor, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
    auto& self = *static_cast<CuptiMonitor*>(monitor);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return self.on_state(domain, id, data);
    self.on_driver_call(self.driver_calls_[id], *static_cast<const CUpti_CallbackData*>(data));
  }

  void on_driver_call(DriverCall type, const CUpti_CallbackData& call) {
    const bool is_entered = call.callbackSite == CUPTI_API_ENTER;
    if (type == DriverCall::allocation) {
      std::uint64_t& begin_ns = *call.correlationData;
      if (!is_entered) return sink_.allocated(sink_.now_ns() - begin_ns);
      begin_ns = sink_.now_ns();
    } else if (is_entered) {
      if (type == DriverCall::launch_kernel) reader_.tiles().see_launch(call);
      sink_.launching(call.correlationId);
    }
  }

#if CUPTI_API_VERSION >= 20  // CUDA 12.2
  /// After one, CUPTI shuts itself down in silence. An older library refuses this, and still works.
  void watch_fatal_errors() {
    cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
  }

  void on_state(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (domain != CUPTI_CB_DOMAIN_STATE || id != CUPTI_CBID_STATE_FATAL_ERROR) return;
    const auto& error = static_cast<const CUpti_StateData*>(data)->notification;
    const char* name = nullptr;
    cupti_.result_string(error.result, &name);
    sink_.failed(name != nullptr ? name : "an error in CUPTI",
                 error.message != nullptr ? error.message : "");
  }
#else
  void watch_fatal_errors() {}
  void on_state(CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* /*data*/) {}
#endif

  /// CUPTI's own clock is the time of day, which can jump.
  static std::uint64_t now_ns() { return attached->sink_.now_ns(); }

  /// Without a buffer, CUPTI drops records and counts them.
  static void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    *buffer = attached->buffers_.take();
    *size = BufferPool::buffer_bytes;
    *most_records = attached->buffers_.most_records();
  }

  static void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
    try {
      attached->read(buffer, used);
    } catch (const std::bad_alloc&) {
      attached->sink_.dropped(used / sizeof(CUpti_ActivityKernel9) + 1);
    }
    attached->buffers_.give_back(buffer);
  }

  void read(std::uint8_t* buffer, std::size_t used) {
    std::vector<DeviceRecord> records;
    std::uint64_t without_times = 0;
    for (CUpti_Activity* activity = nullptr;
         used > 0 && cupti_.next_record(buffer, used, &activity) == CUPTI_SUCCESS;) {
      const std::optional<DeviceRecord> record = reader_.read(*activity);
      if (!record) continue;
      if (record->begin_ns == 0 || record->end_ns < record->begin_ns) {
        ++without_times;
      } else {
        records.push_back(*record);
      }
    }
    sink_.finished(records);
    count_dropped(without_times);
  }

  void count_dropped(std::uint64_t known) {
    std::size_t by_cupti = 0;
    cupti_.dropped_records(nullptr, 0, &by_cupti);
    if (known + by_cupti > 0) sink_.dropped(known + by_cupti);
  }

  /// The clock and buffer functions get no context. There is one subscription, and so one monitor
  /// at most.
  inline static CuptiMonitor* attached = nullptr;

  DeviceSink& sink_;
  const Cupti cupti_;
  BufferPool buffers_;
  RecordReader reader_;
  /// By the id of their callback. A driver may know more ids than the headers do.
  std::array<DriverCall, 2048> driver_calls_{};
  CUpti_SubscriberHandle subscriber_ = nullptr;
};

}  // namespace
}  // namespace kp

extern "C" KP_API kp::DeviceMonitor* kp_open_device_monitor(kp::DeviceSink& sink) {
  auto* monitor = new kp::CuptiMonitor(sink);
  monitor->attach();
  return monitor;
}
