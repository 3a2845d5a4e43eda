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

/// The runtime and libraries such as cuBLAS all go through these functions of the driver.
bool queues_gpu_work(std::string_view function) {
  return (starts_with(function, "cuLaunch") && !starts_with(function, "cuLaunchHostFunc")) ||
         starts_with(function, "cuGraphLaunch") || starts_with(function, "cuMemcpy") ||
         starts_with(function, "cuMemset");
}

/// The kinds that `read_record` knows. CUPTI's other kind of kernel record would serialize streams.
constexpr std::array record_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

template <class Record>
DeviceRecord with_name(const Record& record, std::string_view name) {
  return {record.correlationId,
          record.start,
          record.end,
          record.deviceId,
          record.streamId,
          name,
          record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
}

std::string_view copy_name(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
      return "CUDA memcpy to the GPU";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
      return "CUDA memcpy to the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
      return "CUDA memcpy within the GPU";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return "CUDA memcpy between GPUs";
    default:
      return "CUDA memcpy";
  }
}

/// Nothing for any other kind, which another part of the program may have enabled. These are CUDA
/// 12.0's layouts, and later ones start with the same fields.
std::optional<DeviceRecord> read_record(const CUpti_Activity& activity) {
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(activity);
      return with_name(kernel, kernel.name != nullptr ? kernel.name : "CUDA kernel");
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(activity);
      return with_name(copy, copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(activity);
      return with_name(copy, copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return with_name(reinterpret_cast<const CUpti_ActivityMemset4&>(activity), "CUDA memset");
    default:
      return std::nullopt;
  }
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
      for (const CUpti_ActivityKind kind : record_kinds)
        cupti_.check(cupti_.enable_records(kind), "cuptiActivityEnable");
    } catch (...) {
      detach();
      throw;
    }
  }

  void collect() override { cupti_.flush(0); }

  void stop() override {
    cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped(0);
    detach();
  }

 private:
  void watch_launches() {
    constexpr CUpti_CallbackId past_any_id = 2048;  // A driver may be newer than the headers.
    for (CUpti_CallbackId id = 1; id < past_any_id; ++id) {
      const char* name = nullptr;
      if (cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
          queues_gpu_work(name)) {
        cupti_.check(cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id),
                     "cuptiEnableCallback");
      }
    }
  }

  void detach() {
    for (const CUpti_ActivityKind kind : record_kinds) cupti_.disable_records(kind);
    cupti_.unsubscribe(subscriber_);
  }

  static void on_callback(void* monitor, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
    auto& self = *static_cast<CuptiMonitor*>(monitor);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return self.on_state(domain, id, data);
    const auto* call = static_cast<const CUpti_CallbackData*>(data);
    if (call->callbackSite == CUPTI_API_ENTER) self.sink_.launching(call->correlationId);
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
      const std::optional<DeviceRecord> record = read_record(*activity);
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
  CUpti_SubscriberHandle subscriber_ = nullptr;
};

}  // namespace
}  // namespace kp

extern "C" KP_API kp::DeviceMonitor* kp_open_device_monitor(kp::DeviceSink& sink) {
  auto* monitor = new kp::CuptiMonitor(sink);
  monitor->attach();
  return monitor;
}
