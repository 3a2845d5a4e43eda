// What differs between operating systems in threads and signals.
#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>

#ifdef __APPLE__
#include <dispatch/dispatch.h>
#else
#include <semaphore.h>
#endif

namespace kp {

/// Lets a signal handler wake a thread. Unlike a pipe, it takes no descriptor that the application
/// could close or reuse. It is never destroyed.
class Semaphore {
 public:
  Semaphore();
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void post();
  /// May return early.
  void wait_for(std::chrono::nanoseconds longest);

 private:
#ifdef __APPLE__
  dispatch_semaphore_t semaphore_;
#else
  sem_t semaphore_{};
#endif
};

/// Names a new thread of ours, and lets it run on any core that the job has.
void set_apart(pthread_t thread, const char* name);

/// Whether `main` has called `pthread_exit`, and at most `threads` others are left.
bool main_has_left_only(int threads);

/// Sends `signal` to this thread. With `info`, a core file shows its first sender or its address.
void raise_again(int signal, siginfo_t* info);

/// Whether the caller runs below a signal handler. It allocates nothing.
bool is_in_signal_handler();

}  // namespace kp
