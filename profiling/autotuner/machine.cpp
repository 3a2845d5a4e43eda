#include "autotuner/machine.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "kokkos/back_ends.hpp"
#include "kokkos/metadata.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

namespace kp::tuning {
namespace {

#ifdef __APPLE__

std::string processor_name() {
  std::array<char, 256> name{};
  std::size_t size = name.size() - 1;
  sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0);
  return name.data();
}

#else

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    const std::string_view field = trimmed(std::string_view(line).substr(0, colon));
    if (field == "model name" || field == "CPU part" || field == "cpu") {  // x86, Arm, Power
      return std::string(trimmed(std::string_view(line).substr(colon + 1)));
    }
  }
  return "unknown CPU";
}

#endif

}  // namespace

void Machine::notice(std::string_view key, std::string_view value) {
  if (key == "GPU architecture") gpu_architecture_ = value;
  if (key == default_device_key) default_back_end_ = printable(back_end_name(value));
}

std::string Machine::back_end_of(std::uint32_t device) {
  const std::string name(kp::back_end_of(device).name);
  return !name.empty() ? name : "back end " + std::to_string(device_type(device));
}

std::int64_t Machine::threads(std::string_view back_end) {
  if (back_end == "Serial") return 1;
  if (back_end == "OpenMP") {
    const auto count = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
    return count != nullptr ? count() : 0;
  }
  const char* given = back_end == "Threads" ? std::getenv("KOKKOS_NUM_THREADS") : nullptr;
  return given != nullptr ? std::max(0LL, parse_integer(given).value_or(0)) : 0;
}

std::string Machine::hardware(std::string_view back_end, std::string_view device) const {
  static const auto* const processor = new std::string(processor_name());
  if (!back_end_named(back_end).is_asynchronous) return printable(*processor);
  return printable(*processor + " with " +
                   (device.empty() ? gpu_architecture_ : std::string(device)));
}

}  // namespace kp::tuning
