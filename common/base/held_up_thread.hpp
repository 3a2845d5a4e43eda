#pragma once

#include <pthread.h>

#include "kp/api.hpp"

namespace kp {

/// Marks this thread, in a signal handler, as waiting for `helper`. The signal may have landed
/// inside a `ReentrantMutex` that the helper needs, and then neither could go on. So the thread
/// either lends its locks, or learns that it is in the way. Only one thread at a time is marked.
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

}  // namespace kp
