#include "core/saving/watcher.hpp"

#include <poll.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/process_state.hpp"
#include "base/reentrant_mutex.hpp"
#include "base/settings.hpp"
#include "base/system/blocked_signals.hpp"
#include "base/system/in_handler.hpp"
#include "core/tools_state.hpp"

namespace kp {
namespace {

using SteadyClock = std::chrono::steady_clock;

std::atomic<int> watcher_threads{0};

constexpr const char* cannot_save = "cannot save the run so far";

}  // namespace

void Watcher::start() {
  while (state_ == State::stopping) poll(nullptr, 0, 1);
  remember_settings();
  process_ = getpid();
  move(State::off, State::without_thread);
}

void Watcher::add_thread() {
  // The thread inherits this mask. A fault that is blocked would kill without any handler.
  const BlockedSignals blocked(all_signals_but({SIGSEGV, SIGBUS, SIGFPE, SIGILL}));
  if (!is_running() || !move(State::without_thread, State::adding_thread)) return;
  const auto run_thread = [](void* self) -> void* {
    static_cast<Watcher*>(self)->run();
    return nullptr;
  };
  try {
    thread_ = start_own_thread(run_thread, this);
    move(State::adding_thread, State::with_thread);  // Unless `stop` has come meanwhile.
  } catch (...) {
    if (!move(State::adding_thread, State::denied_thread)) state_ = State::off;
    report_failure("cannot start a thread, so there will be no snapshots, and logs may lag behind");
  }
}

void Watcher::stop() {
  State found = state_;
  while (!move(found, found >= State::adding_thread ? State::stopping : State::off)) found = state_;
  if (found >= State::adding_thread) wake_up_.post();
}

bool Watcher::is_running() const { return state_ != State::off && process_ == getpid(); }

void Watcher::run() {
  const CallbackScope scope;
  set_background_work(true);
  ++watcher_threads;
  contain_failure(std::cref(tasks_.as_thread_starts));
  for (auto next_second = SteadyClock::now() + std::chrono::seconds(1);
       state_ != State::stopping;) {
    wake_up_.wait_for(next_second - SteadyClock::now());
    serve_handlers();
    if (state_ == State::stopping || SteadyClock::now() < next_second) continue;
    next_second = SteadyClock::now() + std::chrono::seconds(1);
    contain_failure(std::cref(tasks_.every_second), cannot_save);
    is_stuck_ = false;
    if (main_has_left_only(watcher_threads)) break;  // We would keep the process alive.
  }
  --watcher_threads;
  set_background_work(false);  // The last thread to end runs `exit`.
  state_ = State::off;         // Last: `start` waits for this.
}

void Watcher::serve_handlers() {
  if (const int signal = signal_to_save_) {
    contain_failure([&] { tasks_.save(signal, is_dying_); }, cannot_save);
    signal_to_save_ = 0;
  }
  if (const int task = last_task_) {
    serve(static_cast<LastTask>(task));
    last_task_ = 0;
  }
}

void Watcher::serve(LastTask task) const {
  contain_failure(std::cref(task == LastTask::finish ? tasks_.finish : tasks_.stop_devices));
}

void Watcher::run_here(const std::function<void()>& work) {
  if (is_stuck_) return;
  // A thread's first use of thread-local storage allocates, so that too is under the guard.
  int* depth = nullptr;
  const auto as_watcher = [&work, &depth] {
    set_background_work(true);
    depth = &++ToolsState::this_thread().callback_depth;
    work();
  };
  if (!call_guarded(as_watcher, deadline)) is_stuck_ = true;
  if (depth == nullptr) return;
  --*depth;
  set_background_work(false);
}

void Watcher::save_and_wait(int signal, bool is_fatal) {
  if (!is_running()) return;
  const BlockedSignals blocked(all_signals());
  const NoCancellation no_cancellation;
  if (is_this_thread()) {
    // The watcher's own thread has crashed, perhaps on a heap that the application broke. If an
    // application thread is waiting for a save, its signal must be the one to end the process.
    is_stuck_ = true;
    if (signal_to_save_ != 0) poll(nullptr, 0, std::chrono::milliseconds(deadline).count());
    return;
  }
  if (is_fatal) is_dying_ = true;
  ask_and_wait(signal_to_save_, signal, is_fatal);
  if (is_fatal) stop();  // A further save would be cut off, and leave its temporary file behind.
}

bool Watcher::run_and_wait(LastTask task, Where where) {
  const BlockedSignals blocked(all_signals());
  if (where == Where::any_thread && has_thread())
    return ask_and_wait(last_task_, static_cast<int>(task), true);
  remember_settings();
  run_here([this, task] { serve(task); });
  return !is_stuck_;
}

bool Watcher::ask_and_wait(std::atomic<int>& request, int value, bool lends_locks) {
  remember_settings();
  const bool is_threaded = has_thread();
  // First, or the watcher would wait for this thread to finish a change to its record.
  const HeldUpThread held_up(is_threaded ? thread_.load() : pthread_self(), lends_locks);
  // All threads of a kernel tend to crash at once, and one save serves them all.
  if (int none = 0; request.compare_exchange_strong(none, value))
    is_threaded ? wake_up_.post() : run_here([this] { serve_handlers(); });
  const auto end = SteadyClock::now() + deadline;
  while (request != 0 && is_running() && !is_stuck_ && !held_up.is_in_the_way()) {
    if (SteadyClock::now() > end) is_stuck_ = true;
    poll(nullptr, 0, 1);
  }
  return request == 0;
}

}  // namespace kp
