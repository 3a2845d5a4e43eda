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

/// Starts a detached thread named `kp`, which may run on any core that the job has. Throws if it
/// cannot.
pthread_t start_own_thread(void* (*run)(void*), void* argument);

/// False if the system does not say.
bool has_only_one_thread();
/// Costs one load. False if the C library does not say, as glibc before 2.32 does not.
bool has_ever_had_threads();

/// Whether `main` has called `pthread_exit`, and at most `threads` others are left.
bool main_has_left_only(int threads);

/// Sends `signal` to this thread. With `info`, a core file shows its first sender.
void raise_again(int signal, siginfo_t* info);

}  // namespace kp
