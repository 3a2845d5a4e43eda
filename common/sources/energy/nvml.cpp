// The energy of the NVIDIA GPUs that this process uses. The few functions of NVML that this needs
// are declared here, so that kp builds without CUDA.
#include <dlfcn.h>

#include <array>
#include <utility>

#include "base/vendor_library.hpp"
#include "sources/cuda/loaded_driver.hpp"
#include "sources/energy/energy_sources.hpp"

namespace kp {
namespace {

/// The node's other GPUs may run other people's jobs. NVML numbers all GPUs, and CUDA only those
/// that it may see, so this gives their PCI addresses.
std::vector<std::string> gpus_in_use() {
  const LoadedDriver driver;
  std::vector<std::string> addresses;
  for (const int device : driver.devices()) {
    unsigned flags = 0;
    int has_context = 0;
    driver.call<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState", device, &flags,
                                           &has_context);
    if (std::array<char, 32> address{};
        has_context != 0 && driver.call<int(char*, int, int)>("cuDeviceGetPCIBusId", address.data(),
                                                              int{address.size() - 1}, device))
      addresses.emplace_back(address.data());
  }
  return addresses;
}

class Nvml final : public EnergySource {
 public:
  explicit Nvml(std::vector<std::string> addresses) : addresses_(std::move(addresses)) {}

  const char* name() const override { return "nvml"; }

  std::vector<EnergyReading> read() override {
    if (!addresses_.empty()) open_gpus();
    std::vector<EnergyReading> readings;
    for (const auto& [uuid, gpu] : gpus_) {
      if (unsigned long long millijoules = 0; total_energy_(gpu, &millijoules) == success)
        readings.push_back({uuid, static_cast<double>(millijoules) * 1e-3});
    }
    return readings;
  }

 private:
  static constexpr int success = 0;

  /// Starting NVML is slow, so this waits for the first reading, which is on kp's own thread.
  void open_gpus() {
    const std::vector<std::string> addresses = std::exchange(addresses_, {});
    if (init_() != success) return;
    for (const std::string& address : addresses) {
      void* gpu = nullptr;
      if (std::array<char, 96> uuid{}; gpu_at_(address.c_str(), &gpu) == success &&
                                       uuid_of_(gpu, uuid.data(), uuid.size() - 1) == success)
        gpus_[uuid.data()] = gpu;
    }
  }

  std::vector<std::string> addresses_;
  std::map<std::string, void*> gpus_;
  const VendorLibrary library_{
      "NVML", setting::nvml_library, {"libnvidia-ml.so.1"}, {"nvmlInit_v2"}};
  int (*const init_)() = library_.function<int()>("nvmlInit_v2");
  int (*const gpu_at_)(const char*, void**) =
      library_.function<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
  int (*const uuid_of_)(void*, char*, unsigned) =
      library_.function<int(void*, char*, unsigned)>("nvmlDeviceGetUUID");
  int (*const total_energy_)(void*, unsigned long long*) =
      library_.function<int(void*, unsigned long long*)>("nvmlDeviceGetTotalEnergyConsumption");
};

}  // namespace

std::unique_ptr<EnergySource> open_nvml() {
  std::vector<std::string> addresses = gpus_in_use();
  if (addresses.empty()) return nullptr;
  try {
    return std::make_unique<Nvml>(std::move(addresses));
  } catch (const std::runtime_error&) {
    dlerror();  // The application must not find our error there.
    return nullptr;
  }
}

}  // namespace kp
