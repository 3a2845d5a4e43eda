#pragma once

#include <cstdint>
#include <mutex>
#include <new>
#include <vector>

namespace kp {

/// Buffers for CUPTI's records. The launching thread fills them, and a new one would cost it a
/// page fault for every twenty launches.
class BufferPool {
 public:
  /// About a thousand records. CUPTI holds a buffer back until all its work has ended.
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;

  BufferPool() { spare_.reserve(most_spare); }

  /// Null if there is no memory.
  std::uint8_t* take() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return new (std::nothrow) std::uint8_t[buffer_bytes];
    std::uint8_t* buffer = spare_.back();
    spare_.pop_back();
    return buffer;
  }

  void give_back(std::uint8_t* buffer) {
    const std::lock_guard lock(mutex_);
    if (spare_.size() < most_spare) return spare_.push_back(buffer);
    delete[] buffer;
  }

 private:
  static constexpr std::size_t most_spare = 16;

  std::mutex mutex_;
  std::vector<std::uint8_t*> spare_;
};

}  // namespace kp
