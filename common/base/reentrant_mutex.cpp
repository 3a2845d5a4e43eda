#include "base/reentrant_mutex.hpp"

#include <atomic>

namespace kp {
namespace {

struct HoldUp {
  std::atomic<pthread_t> thread{};
  std::atomic<pthread_t> helper{};  ///< Set last and cleared first.
  std::atomic<bool> lends_locks{false};
  std::atomic<bool> is_in_the_way{false};
};

HoldUp hold_up;

}  // namespace

HeldUpThread::HeldUpThread(pthread_t helper, bool lends_locks) {
  pthread_t none{};
  is_marked_ = hold_up.thread.compare_exchange_strong(none, pthread_self());
  if (!is_marked_) return;
  hold_up.lends_locks = lends_locks;
  hold_up.is_in_the_way = false;
  hold_up.helper = helper;
}

HeldUpThread::~HeldUpThread() {
  if (!is_marked_) return;
  hold_up.helper = pthread_t{};
  hold_up.thread = pthread_t{};
}

bool HeldUpThread::is_in_the_way() const { return is_marked_ && hold_up.is_in_the_way; }

bool HeldUpThread::is(pthread_t thread) { return hold_up.thread == thread; }

bool HeldUpThread::lends_lock(pthread_t holder) {
  if (hold_up.helper != pthread_self() || !is(holder)) return false;
  if (hold_up.lends_locks) return true;
  hold_up.is_in_the_way = true;
  return false;
}

}  // namespace kp
