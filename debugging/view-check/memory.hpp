// Reading and writing the application's memory, on the host or on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kp::view_check {

/// The memory of one kind of space. Addresses are multiples of 8. A function that fails throws a
/// `std::runtime_error` with the cause.
class Memory {
 public:
  virtual ~Memory() = default;

  /// A program can report any address to its tools. This throws unless there is memory.
  virtual void probe(std::uintptr_t address, std::size_t words) = 0;

  /// Waits for all work that may use the memory at `address`. This is no fence of Kokkos's, so it
  /// cannot hang in an allocation's callback.
  virtual void wait(std::uintptr_t address) = 0;

  /// The memory itself, or a copy that lasts until the next call.
  virtual const std::uint64_t* read(std::uintptr_t address, std::size_t words) = 0;

  /// The memory holds `value` when this returns.
  virtual void fill(std::uintptr_t address, std::size_t words, std::uint64_t value) = 0;
};

std::unique_ptr<Memory> host_memory();

/// For device, managed and pinned memory. Throws if there is no CUDA driver.
std::unique_ptr<Memory> cuda_memory();

/// Copies a few bytes of host memory, and returns false where reading them would crash.
bool try_reading(std::uintptr_t address, void* copy, std::size_t bytes);

}  // namespace kp::view_check
