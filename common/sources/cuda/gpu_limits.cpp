#include "sources/cuda/gpu_limits.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sources/cuda/loaded_driver.hpp"

namespace kp {
namespace {

constexpr std::uint32_t warp_threads = 32;

constexpr std::uint64_t rounded_up(std::uint64_t amount, std::uint64_t unit) {
  return (amount + unit - 1) / unit * unit;
}

CudaGpu describe(const LoadedDriver& driver, CUdevice device) {
  constexpr int mps_enabled = 133;  // The headers have it from CUDA 12.3 on.
  const auto attribute = [&](int which) {
    int value = 0;  // It stays so if the driver does not know the attribute.
    driver.call<int(int*, int, CUdevice)>("cuDeviceGetAttribute", &value, which, device);
    return static_cast<std::uint32_t>(value);
  };
  std::array<char, 256> name{};
  driver.call<decltype(cuDeviceGetName)>("cuDeviceGetName", name.data(), int{name.size() - 1},
                                         device);
  std::size_t memory_bytes = 0;
  driver.call<decltype(cuDeviceTotalMem)>("cuDeviceTotalMem_v2", &memory_bytes, device);
  const auto major = static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  const auto minor = static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  // The clock is in kHz, and the memory transfers on both of its edges.
  const std::uint64_t transfers_per_second =
      std::uint64_t{2000} * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {name.data(),
          {std::to_string(major) + '.' + std::to_string(minor),
           attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), memory_bytes,
           transfers_per_second * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8},
          major,
          minor,
          attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
          attribute(mps_enabled) != 0};
}

}  // namespace

// The units in which a multiprocessor hands out its resources are those of CUDA's occupancy
// calculator.
void CudaGpu::add_occupancy(LaunchShape& shape, std::uint32_t configured_shared_bytes) const {
  constexpr std::uint64_t register_unit = 256;
  const std::uint64_t shared_unit = major >= 8 ? 128 : 256;
  const std::uint64_t partitions = major == 6 && minor == 0 ? 2 : 4;  // A warp is in one of them.
  const std::uint64_t warps =
      rounded_up(static_cast<std::uint64_t>(shape.block_threads()), warp_threads) / warp_threads;
  const std::uint64_t most_warps = model.threads / warp_threads;
  if (warps == 0 || most_warps == 0) return;

  const auto fitting = [](std::uint64_t room, std::uint64_t need) {
    return need > 0 ? room / need : UINT32_MAX;
  };
  const std::uint64_t warp_registers =
      rounded_up(std::uint64_t{shape.registers} * warp_threads, register_unit);
  const std::uint64_t shared_room =
      configured_shared_bytes > 0 ? configured_shared_bytes : model.shared_bytes;
  const std::uint64_t shared_need =
      rounded_up(std::uint64_t{shape.shared_bytes} + reserved_shared_bytes, shared_unit);
  const auto [blocks, limit] = std::min<std::pair<std::uint64_t, OccupancyLimit>>(
      {{most_warps / warps, OccupancyLimit::threads},
       {model.blocks, OccupancyLimit::blocks},
       {fitting(model.registers / partitions, warp_registers) * partitions / warps,
        OccupancyLimit::registers},
       {fitting(shared_room, shared_need), OccupancyLimit::shared_memory}});
  if (blocks == 0) return;  // The kernel did run, so these rules are not this GPU's.
  shape.multiprocessors = model.multiprocessors;
  shape.resident_blocks = static_cast<std::uint32_t>(blocks);
  shape.occupancy = static_cast<double>(blocks * warps) / static_cast<double>(most_warps);
  shape.limit = limit;
}

std::map<std::uint32_t, CudaGpu> cuda_gpus() {
  const LoadedDriver driver;
  std::map<std::uint32_t, CudaGpu> gpus;
  for (const CUdevice device : driver.devices())
    gpus.emplace(gpus.size(), describe(driver, device));
  return gpus;
}

}  // namespace kp
