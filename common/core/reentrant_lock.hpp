#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace kp {

/// Holds a lock that a signal handler on the same thread can take again at any instant. A
/// `std::recursive_mutex` takes the lock and notes its owner in two steps, and a handler that runs
/// between them waits for ever.
class ReentrantLock {
 public:
  /// The thread that holds the lock. Starts value-initialized, which stands for none.
  using Owner = std::atomic<pthread_t>;

  explicit ReentrantLock(Owner& owner) : owner_(owner) {
    const pthread_t self = pthread_self();
    for (unsigned tries = 0;; ++tries) {
      pthread_t holder{};
      if (owner_.compare_exchange_strong(holder, self, std::memory_order_acquire)) return;
      is_nested_ = holder == self;
      if (is_nested_) return;
      // Most holders leave at once, but one may be waiting for the disk.
      if (tries < 100) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  ~ReentrantLock() {
    if (!is_nested_) owner_.store({}, std::memory_order_release);
  }

  ReentrantLock(const ReentrantLock&) = delete;
  ReentrantLock& operator=(const ReentrantLock&) = delete;

  /// Whether this thread held the lock already.
  bool is_nested() const { return is_nested_; }

 private:
  Owner& owner_;
  bool is_nested_ = false;
};

}  // namespace kp
