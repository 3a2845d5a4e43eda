#include "core/system/system_threads.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

#include <cstring>

#ifdef __linux__
#include <sched.h>
#include <sys/syscall.h>
#endif

namespace kp {

#ifdef __APPLE__

Semaphore::Semaphore() : semaphore_(dispatch_semaphore_create(0)) {}

void Semaphore::post() { dispatch_semaphore_signal(semaphore_); }

void Semaphore::wait_for(std::chrono::nanoseconds longest) {
  dispatch_semaphore_wait(semaphore_, dispatch_time(DISPATCH_TIME_NOW, longest.count()));
}

#else

Semaphore::Semaphore() { sem_init(&semaphore_, 0, 0); }

void Semaphore::post() { sem_post(&semaphore_); }

void Semaphore::wait_for(std::chrono::nanoseconds longest) {
  const std::chrono::nanoseconds end =
      std::chrono::system_clock::now().time_since_epoch() + longest;
  const timespec until{end / std::chrono::seconds(1), (end % std::chrono::seconds(1)).count()};
  sem_timedwait(&semaphore_, &until);
}

#endif

#ifdef __linux__

void set_apart(pthread_t thread, const char* name) {
  pthread_setname_np(thread, name);
  cpu_set_t cores;
  std::memset(&cores, 0xff, sizeof cores);  // The kernel keeps those of the job's control group.
  pthread_setaffinity_np(thread, sizeof cores, &cores);
}

// By proc(5), the link to the program goes with the main thread, whose own folder stays.
bool main_has_left_only(int threads) {
  char first = 0;
  if (readlink("/proc/self/exe", &first, 1) >= 0) return false;
  constexpr int links_of_an_empty_folder = 2;
  struct stat folder {};
  return stat("/proc/self/task", &folder) == 0 &&
         static_cast<int>(folder.st_nlink) <= links_of_an_empty_folder + 1 + threads;
}

void raise_again(int signal, siginfo_t* info) {
  if (info == nullptr ||
      syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, info) != 0)
    raise(signal);
}

#else

void set_apart(pthread_t /*thread*/, const char* /*name*/) {}

bool main_has_left_only(int /*threads*/) { return false; }

void raise_again(int signal, siginfo_t* /*info*/) { raise(signal); }

#endif

bool is_in_signal_handler() {
  const auto look_at = [](_Unwind_Context* frame, void* was_interrupted) {
    _Unwind_GetIPInfo(frame, static_cast<int*>(was_interrupted));
    return *static_cast<int*>(was_interrupted) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  int was_interrupted = 0;
  _Unwind_Backtrace(look_at, &was_interrupted);
  return was_interrupted != 0;
}

}  // namespace kp
