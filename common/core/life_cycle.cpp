#include "core/life_cycle.hpp"

#include <algorithm>

#include "base/process_state.hpp"
#include "base/system/file_io.hpp"
#include "base/system/in_handler.hpp"
#include "core/dispatcher.hpp"
#include "core/merging/job_merge.hpp"
#include "core/saving/run_saver.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// Other listeners, and the libraries behind them, may keep state for each application thread.
bool can_finish_on_any_thread(const LoadedTool& loaded) {
  return loaded.reporter != nullptr || loaded.only_selects || loaded.takes_flushes();
}

}  // namespace

LifeCycle::State LifeCycle::move_if_running(State to) {
  for (State found = state_;; found = state_) {
    if (found >= State::finished || move(found, to)) return found;
  }
}

void LifeCycle::add_kokkos() {
  std::unique_lock lock(copies_mutex_);
  ++kokkos_copies_;
  lock.unlock();
  if (state_ == State::finished && !is_process_exiting()) resume();
}

void LifeCycle::add_fence_function(abi::FenceFunction function) {
  const std::lock_guard lock(copies_mutex_);
  if (function != nullptr) dispatcher_.fencer().add_function(function);
}

void LifeCycle::remove_kokkos() {
  std::unique_lock lock(copies_mutex_);
  // Callbacks that are set after Kokkos has started get no init.
  kokkos_copies_ = std::max(0, kokkos_copies_ - 1);
  if (kokkos_copies_ > 0) return dispatcher_.fencer().forget_functions_of_caller();
  lock.unlock();
  finish();  // It may fence.
  dispatcher_.fencer().forget_all_functions();
}

void LifeCycle::start(const Startup& startup) {
  if (!move(State::awaiting_start, State::started)) return;
  for (LoadedTool& loaded : dispatcher_.chain().tools())
    loaded.call([&](Tool& tool) { tool.start({loaded.position, startup.interface_version}); });
}

void LifeCycle::print_help(char* program) {
  move_if_running(State::showing_help);
  for (LoadedTool& loaded : dispatcher_.chain().tools()) {
    if (loaded.foreign != nullptr) {
      loaded.call([&](Tool& /*tool*/) { loaded.foreign->print_help(program); });
    } else if (loaded.definition != nullptr) {
      print('\n' + loaded.name + ": " + loaded.definition->summary + '\n' +
            settings_help(loaded.name));
    }
  }
  print("\nFor all kp tools:\n" + settings_help(""));
}

void LifeCycle::finish() {
  if (state_ == State::abandoned) return;
  const NoCancellation no_cancellation;
  give_way_to_fatal_signal();
  is_running() && is_in_signal_handler() ? finish_in_signal_handler() : finish_on_this_thread();
}

/// The signal may have landed inside `malloc`. Without a tool, or with upstream's, `exit` in a
/// handler needs no memory, so it must not come to harm from our reports.
void LifeCycle::finish_in_signal_handler() {
  Watcher& watcher = dispatcher_.saver().watcher();
  const auto& tools = dispatcher_.chain().tools();
  const bool may_move =
      watcher.is_running() && std::all_of(tools.begin(), tools.end(), can_finish_on_any_thread);
  if (!is_process_exiting() && !may_move) return finish_on_this_thread();
  if (!dispatcher_.is_passive()) {
    flush_stdout();
    const auto where = may_move ? Watcher::Where::any_thread : Watcher::Where::this_thread;
    if (watcher.run_and_wait(Watcher::LastTask::finish, where)) return;
  }
  abandon();
  write_all(stderr, "kp: the reports could not be finished from a signal handler\n");
}

void LifeCycle::finish_on_this_thread() {
  Reporting& reporting = dispatcher_.reporting();
  // A thread that exits meanwhile waits here, so that the reports are whole.
  const std::lock_guard lock(reporting.mutex());
  const State before = move_if_running(State::finished);
  if (before >= State::finished) return;

  if (!is_process_exiting() && !is_background_work()) dispatcher_.fencer().wait_for_last_work();
  dispatcher_.stop_devices();
  dispatcher_.energy().stop();
  dispatcher_.spans().stop();
  dispatcher_.memory().stop();
  dispatcher_.sections().stop_all();
  reporting.finish_tools(/*only_foreign=*/before == State::showing_help);
  if (!awaits_merge()) dispatcher_.saver().watcher().stop();
}

/// The record goes on, so the next reports hold all calls since the first start.
void LifeCycle::resume() {
  const NoCancellation no_cancellation;
  dispatcher_.saver()
      .start();  // Before the lock, for which the watcher's old thread may be waiting.
  const std::lock_guard lock(dispatcher_.reporting().mutex());
  if (state_ != State::finished) return;
  dispatcher_.reporting().resume();
  dispatcher_.chain().resume();
  dispatcher_.spans().resume();
  dispatcher_.memory().resume();
  dispatcher_.devices().resume();
  dispatcher_.energy().resume();
  move(State::finished, State::awaiting_start);
}

void LifeCycle::abandon() {
  state_ = State::abandoned;
  dispatcher_.spans().stop();  // The fast path does not look at the state.
  dispatcher_.threads().abandon();
}

}  // namespace kp
