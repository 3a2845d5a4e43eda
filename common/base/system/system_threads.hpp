// What differs between operating systems in threads and signals.
#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>

#include "kp/api.hpp"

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
KP_API pthread_t start_own_thread(void* (*run)(void*), void* argument);

/// glibc's own flag, by which it decides to lock its heap. Costs one load. False before glibc 2.32.
bool has_ever_had_threads();
/// The same, but asks /proc if there is no flag. True if that does not say either.
bool may_have_threads();

/// Whether `main` has called `pthread_exit`, and at most `threads` others are left.
bool main_has_left_only(int threads);

/// Differs between all threads that exist, and costs one instruction where it can.
inline const void* thread_address() {
#if defined(__linux__) && defined(__x86_64__)
  const void* address = nullptr;
  asm("mov %%fs:0, %0" : "=r"(address));
  return address;
#elif defined(__linux__) && defined(__aarch64__)
  return __builtin_thread_pointer();
#else
  return reinterpret_cast<const void*>(pthread_self());
#endif
}

/// Whether this is the process's first thread, whose address no later one gets. False if unknown.
bool is_main_thread();

/// Sends `signal` to this thread. With `info`, a core file shows the signal's first sender.
void raise_again(int signal, siginfo_t* info);

}  // namespace kp
