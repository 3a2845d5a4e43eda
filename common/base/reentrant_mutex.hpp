#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "base/held_up_thread.hpp"
#include "base/no_cancellation.hpp"
#include "base/single_writer_atomic.hpp"

namespace kp {

/// A mutex that a signal handler can take at any instant, even while its own thread holds it:
/// applications finalize Kokkos from there. A `std::recursive_mutex` takes the lock and notes its
/// owner in two steps, and a handler that runs between them waits for ever.
class ReentrantMutex {
 public:
  void lock() {
    const pthread_t self = pthread_self();
    if (pthread_t none{}; !owner_.compare_exchange_strong(none, self, std::memory_order_acquire))
      lock_while_held(self);
  }

  void unlock() {
    if (is_reentered()) {
      reentries_ += -1;
    } else {
      owner_.store({}, std::memory_order_release);
    }
  }

  /// For the holder: whether it already held the mutex when it last took it.
  bool is_reentered() const { return reentries_ > 0; }

 private:
  [[gnu::noinline]] void lock_while_held(pthread_t self) {
    for (unsigned tries = 0;; ++tries) {
      pthread_t holder{};
      if (owner_.compare_exchange_strong(holder, self, std::memory_order_acquire)) return;
      if (holder == self || (HeldUpThread::lends_lock(holder) && owner_ == holder)) {
        reentries_ += 1;
        return;
      }
      // Most holders leave at once, but one may be waiting for the disk.
      if (tries < 100) {
        std::this_thread::yield();
      } else {
        const NoCancellation no_cancellation;
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  std::atomic<pthread_t> owner_{};
  SingleWriterAtomic<int> reentries_;
};

}  // namespace kp
