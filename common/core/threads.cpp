#include "core/threads.hpp"

#include <system_error>

#include "base/failure.hpp"
#include "core/backlog.hpp"
#include "core/tools_state.hpp"

namespace kp {

ThreadRegistry::ThreadRegistry(Recorder& recorder) : recorder_(recorder) {
  if (const int error = pthread_key_create(&key_, release)) {
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  }
}

ThreadState& ThreadRegistry::this_thread() {
  if (ThreadState* known = known_thread()) return *known;
  const std::lock_guard lock(mutex_);
  if (unused_.empty()) {
    ThreadState* older = newest_;
    newest_ = new ThreadState(*this, recorder_, older != nullptr ? older->index + 1 : 0, older);
    unused_.push_back(newest_);
    if (older != nullptr && older->older == nullptr) leave_fast_path();  // That closes its backlog.
  }
  ThreadState* state = unused_.back();
  unused_.pop_back();
  state->writer = pthread_self();
  state->last_popped = nullptr;
  pthread_setspecific(key_, state);
  return *state;
}

int ThreadRegistry::running_host_kernels() const {
  const ThreadState* own = known_thread();
  const bool may_run_here = own != nullptr && own->may_run_host_kernels;
  if (threads_that_may_run_host_kernels_ == (may_run_here ? 1 : 0))
    return may_run_here ? own->spans.running_host_kernels() : 0;
  int running = 0;
  for (const ThreadState* thread = newest_; thread != nullptr; thread = thread->older)
    running += thread->spans.running_host_kernels();
  return running;
}

void ThreadRegistry::leave_fast_path() const {
  for (ThreadState* thread = newest_; thread != nullptr; thread = thread->older)
    thread->spans.request_general_path();
}

void ThreadRegistry::release(void* state) {
  auto* ended = static_cast<ThreadState*>(state);
  ToolsState::this_thread().tool = nullptr;
  contain_failure([&] {
    if (!ended->registry.is_usable_) return;
    Backlog::close_for(*ended);
    ended->account.forget_thread();
    const std::lock_guard lock(ended->registry.mutex_);
    ended->registry.put_back(*ended);
  });
}

void ThreadRegistry::reuse_if_ended(ThreadState& state) {
  const std::lock_guard lock(mutex_);
  if (state.ended_in_a_region) put_back(state);
}

/// The caller holds the mutex.
void ThreadRegistry::put_back(ThreadState& ended) {
  ended.spans.detach_for_good(clock_->now());
  // Another thread's work must not nest in its regions.
  ended.ended_in_a_region = !ended.spans.is_empty();
  if (!ended.ended_in_a_region) unused_.push_back(&ended);
}

}  // namespace kp
