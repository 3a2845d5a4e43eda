#include "base/system/system_threads.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/system/in_handler.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/syscall.h>
#endif

namespace kp {
namespace {

/// Looked up now, so that one binary serves old and new C libraries.
const auto* const single_threaded_flag =
    static_cast<const volatile char*>(dlsym(RTLD_DEFAULT, "__libc_single_threaded"));

/// 0 without /proc.
int thread_count() {
  constexpr int links_of_an_empty_folder = 2;
  struct stat folder {};
  if (stat("/proc/self/task", &folder) != 0) return 0;
  return static_cast<int>(folder.st_nlink) - links_of_an_empty_folder;
}

}  // namespace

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

namespace {

void set_apart(pthread_t thread) {
  pthread_setname_np(thread, "kp");
  cpu_set_t cores;
  std::memset(&cores, 0xff, sizeof cores);  // The kernel keeps those of the job's control group.
  pthread_setaffinity_np(thread, sizeof cores, &cores);
}

}  // namespace

void raise_again(int signal, siginfo_t* info) {
  if (info == nullptr ||
      syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, info) != 0)
    raise(signal);
}

#else

namespace {

void set_apart(pthread_t /*thread*/) {}

}  // namespace

void raise_again(int signal, siginfo_t* /*info*/) { raise(signal); }

#endif

// By proc(5), the link to the program goes with the main thread, whose own folder stays.
bool main_has_left_only(int threads) {
  char first = 0;
  if (readlink("/proc/self/exe", &first, 1) >= 0) return false;
  const int all = thread_count();
  return all > 0 && all <= 1 + threads;
}

bool is_main_thread() {
#ifdef __linux__
  return syscall(SYS_gettid) == getpid();
#else
  return false;
#endif
}

bool has_ever_had_threads() {
  return single_threaded_flag != nullptr && *single_threaded_flag == 0;
}

bool may_have_threads() {
  return single_threaded_flag != nullptr ? has_ever_had_threads() : thread_count() != 1;
}

pthread_t start_own_thread(void* (*run)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, own_stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  set_apart(thread);
  pthread_detach(thread);
  return thread;
}

}  // namespace kp
