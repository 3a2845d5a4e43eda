// Times an NVIDIA GPU's work by CUPTI's activity records. A callback in each of the driver's launch
// calls gives the correlation id that the records will carry. CUPTI's external ids would need a
// record of every such call as well, and cost over a microsecond more.
#include <array>
#include <new>
#include <optional>

#include "base/text/strings.hpp"
#include "core/device_monitor.hpp"
#include "sources/cuda/cupti.hpp"

namespace kp {
namespace {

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
  return {record.correlationId, record.start, record.end, record.deviceId, record.streamId, name};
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
