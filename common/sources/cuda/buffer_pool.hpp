#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace kp {

/// Buffers for CUPTI's records. The launching thread fills them, and a new buffer would cost it
/// a page fault for every twenty launches.
class BufferPool {
 public:
  /// About a thousand records.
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

  /// For the next buffer. CUPTI holds a buffer back while it has room and unfinished work, so this
  /// aims at buffers that fill within a second.
  std::size_t most_records() {
    using namespace std::chrono_literals;
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    const auto last_took = now - std::exchange(last_start_, now);
    if (last_took > 1s) most_records_ /= 4;
    if (last_took < 200ms) most_records_ *= 4;
    return most_records_ = std::clamp<std::size_t>(most_records_, 4, 4096);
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
  std::size_t most_records_ = 16;
  std::chrono::steady_clock::time_point last_start_;
};

}  // namespace kp
