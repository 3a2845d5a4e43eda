#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "base/no_cancellation.hpp"
#include "base/single_writer_atomic.hpp"
#include "kp/api.hpp"

namespace kp {

/// A signal handler that waits for the thread `helper` deadlocks if the signal landed inside a
/// `ReentrantMutex` that the helper needs. This marks the handler's thread, so that it either lends
/// its locks, or learns that it is in the way. Only one thread at a time is marked.
class HeldUpThread {
 public:
  /// Lending is for a run that is over: what a lock guards may be half changed.
  HeldUpThread(pthread_t helper, bool lends_locks);
  ~HeldUpThread();
  HeldUpThread(const HeldUpThread&) = delete;
  HeldUpThread& operator=(const HeldUpThread&) = delete;

  /// Whether the helper waits for a lock that this thread holds and does not lend.
  bool is_in_the_way() const;

  /// Whether `thread` is the marked one, and so changes nothing for now.
  static bool is(pthread_t thread);

  /// For a thread that finds a lock taken by `holder`: whether it may go in all the same.
  KP_API static bool lends_lock(pthread_t holder);

 private:
  bool is_marked_ = false;
};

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
    if (reentries_ > 0) {
      reentries_ += -1;
    } else {
      owner_.store({}, std::memory_order_release);
    }
  }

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
