#pragma once

#include <pthread.h>

namespace kp {

/// `pthread_cancel` acts at calls such as `write` and `nanosleep`, by unwinding the thread's stack.
/// No exception may leave a callback, so that would abort the process. While this object lives,
/// the request waits for the application's own next cancellation point.
class NoCancellation {
 public:
  explicit NoCancellation(bool applies = true) {
    if (applies) pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_);
  }
  ~NoCancellation() {
    if (previous_ == PTHREAD_CANCEL_ENABLE) pthread_setcancelstate(previous_, &previous_);
  }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;

 private:
  int previous_ = PTHREAD_CANCEL_DISABLE;
};

}  // namespace kp
