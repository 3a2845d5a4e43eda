// As much of NVML as gives a GPU's energy. The test keeps the counter, in millijoules, in a file
// that is named for the GPU's PCI address.
#include <cstdio>
#include <fstream>
#include <string>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** gpu) {
  *gpu = new std::string(address);
  return 0;
}

int nvmlDeviceGetUUID(const void* gpu, char* uuid, unsigned bytes) {
  std::snprintf(uuid, bytes, "GPU-at-%s", static_cast<const std::string*>(gpu)->c_str());
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(const void* gpu, unsigned long long* millijoules) {
  constexpr int not_supported = 3;
  return std::ifstream(*static_cast<const std::string*>(gpu)) >> *millijoules ? 0 : not_supported;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
