#include "sources/cuda/cupti.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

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

std::uint32_t version_of(const VendorLibrary& library) {
  std::uint32_t version = 0;
  library.function<decltype(cuptiGetVersion)>("cuptiGetVersion")(&version);
  return version;
}

}  // namespace

VendorLibrary Cupti::open() {
  VendorLibrary opened("CUPTI", setting::cupti_library, places_of_cupti(), {"cuptiGetVersion"});
  if (const std::uint32_t version = version_of(opened); cuda_release(version) != built_for) {
    throw std::runtime_error("kp was built for the CUPTI of CUDA " + std::to_string(built_for) +
                             ", and this one has interface version " + std::to_string(version));
  }
  return opened;
}

void Cupti::require_cuda_12_6() const {
  constexpr std::uint32_t first_of_cuda_12_6 = 24;
  if (version_of(library) < first_of_cuda_12_6)
    throw std::runtime_error("that needs the CUPTI of CUDA 12.6 or later");
}

void Cupti::check(CUptiResult result, const char* call) const {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error("Nsight or another tool holds CUPTI's one subscription");
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
      result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES) {
    throw std::runtime_error(
        "the driver allows that only to root: ask the administrator to load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0");
  }
  if (result == CUPTI_ERROR_HARDWARE_BUSY)
    throw std::runtime_error("another process, such as a second rank or DCGM, holds the counters");
  const char* name = nullptr;
  result_string(result, &name);
  throw std::runtime_error(std::string(call) + " failed with " +
                           (name != nullptr ? name : std::to_string(result)));
}

}  // namespace kp
