// All that a new GPU back end needs: a `DeviceMonitor`. This GPU runs what a test tells it to.
#include <cstdlib>
#include <stdexcept>

#include "core/device_monitor.hpp"
#include "kp/api.hpp"

namespace {

class FakeMonitor final : public kp::DeviceMonitor {
 public:
  explicit FakeMonitor(kp::DeviceSink& sink) : sink_(sink) {}

  void run_kernel(std::uint64_t ns) {
    sink_.launching(++launches_);
    const std::uint64_t now = sink_.now_ns();
    records_.push_back({launches_, now, now + ns, 1, 7, "fake kernel"});
  }

  void collect() override {}  // It holds its records back until the end, and so needs no lock.
  void stop() override { sink_.finished(records_); }

 private:
  kp::DeviceSink& sink_;
  std::uint64_t launches_ = 0;
  std::vector<kp::DeviceRecord> records_;
};

FakeMonitor* fake_monitor = nullptr;

}  // namespace

extern "C" KP_API kp::DeviceMonitor* kp_open_device_monitor(kp::DeviceSink& sink) {
  if (const char* cause = std::getenv("FAKE_GPU_REFUSES")) throw std::runtime_error(cause);
  return fake_monitor = new FakeMonitor(sink);
}

extern "C" KP_API void fake_gpu_run_kernel(std::uint64_t ns) {
  if (fake_monitor != nullptr) fake_monitor->run_kernel(ns);
}
