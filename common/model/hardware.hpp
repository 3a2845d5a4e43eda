// What a run had to work with. Whether a kernel is too small, or its threads too many, depends on
// that.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

namespace kp {

struct GpuModel {
  std::string architecture;  ///< For CUDA, the compute capability, such as `9.0`.
  std::uint32_t multiprocessors = 0;
  /// The limits of one multiprocessor, like the next three.
  std::uint32_t threads = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t memory_bytes_per_second = 0;  ///< The peak, by the memory's clock and width.

  auto fields() const {
    return std::tie(architecture, multiprocessors, threads, blocks, registers, shared_bytes,
                    memory_bytes, memory_bytes_per_second);
  }
};

/// A job has the threads and cores of the rank with the most threads to a core.
struct Hardware {
  std::uint32_t threads = 0;             ///< That run a host kernel. 0 if unknown, like the next.
  std::uint32_t cores = 0;               ///< On which any thread of the process may run.
  std::map<std::string, GpuModel> gpus;  ///< Those that ran its work, by their model's name.

  Hardware& operator+=(const Hardware& other) {
    if (other.crowding() > crowding())
      std::tie(threads, cores) = std::tie(other.threads, other.cores);
    for (const auto& [name, model] : other.gpus) {
      GpuModel& known = gpus.try_emplace(name, model).first->second;
      if (model.fields() < known.fields()) known = model;  // So the ranks' order does not matter.
    }
    return *this;
  }

 private:
  std::tuple<double, std::uint32_t, std::uint32_t> crowding() const {
    return {cores > 0 ? static_cast<double>(threads) / cores : 0, threads, cores};
  }
};

}  // namespace kp
