#include "core/threads.hpp"

#include <system_error>

#include "core/failure.hpp"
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
  }
  ThreadState* state = unused_.back();
  unused_.pop_back();
  state->writer = pthread_self();
  pthread_setspecific(key_, state);
  return *state;
}

void ThreadRegistry::release(void* state) {
  auto* ended = static_cast<ThreadState*>(state);
  ToolsState::this_thread().tool = nullptr;
  contain_failure([&] {
    if (!ended->registry.is_usable_) return;
    ended->spans.detach_for_good(ended->registry.clock_->now());
    if (ended->spans.top() != nullptr)
      return;  // Another thread's work must not nest in its regions.
    const std::lock_guard lock(ended->registry.mutex_);
    ended->registry.unused_.push_back(ended);
  });
}

}  // namespace kp
