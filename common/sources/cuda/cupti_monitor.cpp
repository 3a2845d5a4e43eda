// Times an NVIDIA GPU's work by CUPTI's activity records. A callback in each of the driver's launch
// calls gives the correlation id that the records will carry. CUPTI's external ids would need a
// record of every such call as well, and cost over a microsecond more.
#include <array>
#include <atomic>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "core/device_monitor.hpp"
#include "sources/cuda/buffer_pool.hpp"
#include "sources/cuda/counter_sampler.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/cupti_records.hpp"
#include "sources/cuda/driver_calls.hpp"
#include "sources/cuda/loaded_driver.hpp"

namespace kp {
namespace {

class CuptiMonitor final : public DeviceMonitor {
 public:
  explicit CuptiMonitor(DeviceSink& sink) : sink_(sink) {}

  /// The monitor must outlive a failure here, since CUPTI has no way to forget buffer functions.
  void attach() {
    cupti_.check(cupti_.subscribe(&subscriber_, on_callback, this), "cuptiSubscribe");
    attached = this;
    try {
      watch_driver_calls();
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
    if (counters_ != nullptr) counters_->stop();
    hand_over_all();
    detach();
  }

  void start_counters() override {
    cupti_.require_cuda_12_6();
    int device = -1;
    LoadedDriver().call<int(int*)>("cuCtxGetDevice", &device);
    const auto gpu = reader_.gpus().find(static_cast<std::uint32_t>(device));
    if (gpu == reader_.gpus().end()) throw std::runtime_error("the driver names no current GPU");
    counters_ =
        new CounterSampler(PmSampling::open(cupti_, gpu->first, gpu->second), gpu->first, sink_);
  }

  /// Before CUDA 12.6, attaching again can crash a program that uses graphs.
  void prepare_to_pause() override {
    cupti_.require_cuda_12_6();
    may_pause_ = true;
    watch_driver_calls();
  }

  void never_pause() override {
    may_pause_ = false;
    watch_driver_calls();
  }

  bool can_pause_now() override {
    if (const char* hazard = detach_guard_.hazard_for_this_thread()) {
      never_pause();
      throw std::runtime_error(hazard);
    }
    return detach_guard_.is_gpu_idle();
  }

  /// With its records merely switched off, CUPTI would still cost half as much.
  void pause() override {
    hand_over_all();
    cupti_.finalize();
  }

  void resume() override { attach(); }

 private:
  void hand_over_all() {
    cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped(0);
  }

  /// Sets the calls' types only once, before any callback can read them.
  void watch_driver_calls() {
    const bool is_first = !std::exchange(knows_driver_calls_, true);
    for (CUpti_CallbackId id = 1; id < driver_calls_.size(); ++id) {
      const char* name = nullptr;
      if (is_first && cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS)
        driver_calls_[id] = driver_call_named(name);
      if (driver_calls_[id] == DriverCall::ignored) continue;
      const bool is_needed = is_timed_or_traced(driver_calls_[id]);
      if (!is_needed && is_first) continue;
      cupti_.check(cupti_.enable_callback(is_needed || may_pause_ ? 1 : 0, subscriber_,
                                          CUPTI_CB_DOMAIN_DRIVER_API, id),
                   "cuptiEnableCallback");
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
    if (may_pause_) detach_guard_.see(type, call);
    if (type == DriverCall::allocation) {
      std::uint64_t& begin_ns = *call.correlationData;
      if (!is_entered) return sink_.allocated(sink_.now_ns() - begin_ns);
      begin_ns = sink_.now_ns();
    } else if (is_entered && queues_work(type)) {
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
  bool knows_driver_calls_ = false;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  CounterSampler* counters_ = nullptr;
  std::atomic<bool> may_pause_{false};
  DetachGuard detach_guard_;
};

}  // namespace
}  // namespace kp

extern "C" KP_API kp::DeviceMonitor* kp_open_device_monitor(kp::DeviceSink& sink) {
  auto* monitor = new kp::CuptiMonitor(sink);
  monitor->attach();
  return monitor;
}
