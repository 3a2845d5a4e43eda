#include "core/saving/watcher.hpp"

#include <poll.h>
#include <unistd.h>

#include <thread>

#include "core/failure.hpp"
#include "core/system/blocked_signals.hpp"
#include "core/tools_state.hpp"
#include "record/held_up_thread.hpp"

namespace kp {
namespace {

using SteadyClock = std::chrono::steady_clock;

std::atomic<int> running_watchers{0};
thread_local bool is_watcher = false;

constexpr const char* cannot_save = "cannot save the run so far";

}  // namespace

void Watcher::start(Tasks tasks) {
  tasks_ = std::move(tasks);
  // The thread inherits this mask. A fault that is blocked would kill without any handler.
  const BlockedSignals blocked(all_signals_but({SIGSEGV, SIGBUS, SIGFPE, SIGILL}));
  try {
    std::thread thread([this] { run(); });
    thread_ = thread.native_handle();
    set_apart(thread_, "kp");
    thread.detach();
    process_ = getpid();
  } catch (...) {
    report_failure("cannot start a thread, so a run that dies will leave no report");
  }
}

void Watcher::stop() {
  must_stop_ = true;
  wake_up_.post();
}

bool Watcher::is_running() const { return process_ == getpid(); }

bool Watcher::is_this_thread() { return is_watcher; }

void Watcher::run() {
  const CallbackScope scope;
  is_watcher = true;
  ++running_watchers;
  for (auto next_second = SteadyClock::now() + std::chrono::seconds(1); !must_stop_;) {
    wake_up_.wait_for(next_second - SteadyClock::now());
    serve_handlers();
    if (must_stop_ || SteadyClock::now() < next_second) continue;
    next_second = SteadyClock::now() + std::chrono::seconds(1);
    contain_failure(tasks_.every_second, cannot_save);
    is_stuck_ = false;
    if (main_has_left_only(running_watchers)) break;  // We would keep the process alive.
  }
  process_ = 0;
  --running_watchers;
  is_watcher = false;  // The last thread to end runs `exit`.
}

void Watcher::serve_handlers() {
  if (const int signal = signal_to_save_) {
    contain_failure([&] { tasks_.save(signal, is_dying_); }, cannot_save);
    signal_to_save_ = 0;
  }
  if (const int task = last_task_) {
    contain_failure(task == static_cast<int>(LastTask::finish) ? tasks_.finish
                                                               : tasks_.stop_devices);
    last_task_ = 0;
  }
}

void Watcher::save_and_wait(int signal, bool is_fatal) {
  if (!is_running()) return;
  const BlockedSignals blocked(all_signals());
  if (pthread_self() == thread_) {
    // We crashed, perhaps on a heap that the application broke. If its thread is waiting, that
    // thread's signal must be the one to end the process.
    is_stuck_ = true;
    if (signal_to_save_ != 0) poll(nullptr, 0, std::chrono::milliseconds(deadline).count());
    return;
  }
  if (is_fatal) is_dying_ = true;
  // All threads of a kernel tend to crash at once, and one save serves them all.
  if (int none = 0; signal_to_save_.compare_exchange_strong(none, signal)) wake_up_.post();
  wait_for(signal_to_save_, is_fatal);
  if (is_fatal) stop();  // A further save would be cut off, and leave its draft behind.
}

bool Watcher::run_and_wait(LastTask task) {
  const BlockedSignals blocked(all_signals());
  last_task_ = static_cast<int>(task);
  wake_up_.post();
  return wait_for(last_task_, true);
}

bool Watcher::wait_for(const std::atomic<int>& request, bool lends_locks) {
  const HeldUpThread held_up(thread_, lends_locks);
  const auto end = SteadyClock::now() + deadline;
  while (request != 0 && is_running() && !is_stuck_ && !held_up.is_in_the_way()) {
    if (SteadyClock::now() > end) is_stuck_ = true;
    poll(nullptr, 0, 1);
  }
  return request == 0;
}

}  // namespace kp
