#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "core/thread_account.hpp"
#include "record/fast_path.hpp"
#include "record/waste_watch.hpp"

namespace kp {

class ThreadRegistry;

/// What one dispatcher keeps for one thread. Aligned, so that no other thread uses its cache lines.
struct alignas(128) ThreadState {
  /// A span's id holds its thread's index above this bit, so that any thread can end it.
  static constexpr unsigned index_shift = 46;

  ThreadState(ThreadRegistry& owner, Recorder& recorder, std::uint32_t number,
              ThreadState* previous)
      : registry(owner),
        index(number),
        older(previous),
        labels(recorder.labels),
        view_labels(recorder.labels),
        waste(labels, recorder.work),
        spans(recorder) {}

  /// Never 0, which stands for a span that was dropped.
  std::uint64_t next_id() { return ++last_id; }

  FastPath fast_path() { return FastPath(spans); }

  static std::uint32_t index_in(std::uint64_t id) {
    return static_cast<std::uint32_t>(id >> index_shift) - 1;
  }

  ThreadRegistry& registry;
  const std::uint32_t index;
  ThreadState* const older;
  SingleWriterAtomic<pthread_t> writer;  ///< The thread that has it.
  /// Inside a callback of this dispatcher. What arrives then comes from a tool or a signal handler.
  bool is_busy = false;
  std::uint64_t last_id = std::uint64_t{index + 1} << index_shift;
  std::uint64_t regions_past_limit = 0;
  const Label* last_popped = nullptr;  ///< For the message on a pop too many.
  bool ended_in_a_region = false;      ///< Guarded by the registry's mutex.
  bool may_run_host_kernels = false;   ///< See `ThreadRegistry::running_host_kernels`.
  std::string copy_label;              ///< These two are only buffers.
  std::vector<double> measured_amounts;
  LabelCache labels;
  LabelCache view_labels;  ///< Allocations repeat in an order of their own.
  WasteWatch waste;
  ThreadAccount account;
  SpanStack spans;
};

/// Hands each thread its state. That of an ended thread goes to the next new one, so a program
/// that keeps starting threads does not grow.
class ThreadRegistry {
 public:
  explicit ThreadRegistry(Recorder& recorder);
  /// Runs only if the dispatcher fails to start.
  ~ThreadRegistry() { pthread_key_delete(key_); }
  ThreadRegistry(const ThreadRegistry&) = delete;
  ThreadRegistry& operator=(const ThreadRegistry&) = delete;

  /// Before any thread with a state can end.
  void set_clock(const Clock& clock) { clock_ = &clock; }

  ThreadState& this_thread();
  /// Null if this thread has raised no event.
  ThreadState* known_thread() const { return static_cast<ThreadState*>(pthread_getspecific(key_)); }

  /// On all threads. A fence asks this, and should not have to visit each thread. But a shared
  /// count of kernels would slow the launches that need no fence. So each thread says whether it
  /// may be running one, which in a run without fences it does once, and for good.
  int running_host_kernels() const;
  void set_may_run_host_kernels(ThreadState& thread, bool may) {
    if (thread.may_run_host_kernels == may) return;
    thread.may_run_host_kernels = may;
    threads_that_may_run_host_kernels_ += may ? 1 : -1;
  }

  /// After one of its regions was popped by another thread. If its own thread has ended, nobody
  /// else would take that end from the mailbox.
  void reuse_if_ended(ThreadState& state);

  /// Sends each thread's next launches, and the end of its running one, down the general path.
  /// Takes no lock.
  void leave_fast_path() const;

  /// For the child of a `fork`, where a lock may be held by a thread that does not exist.
  void abandon() { is_usable_ = false; }

  /// The start of a list of all states, which any thread may walk.
  ThreadState* newest() const { return newest_; }

 private:
  static void release(void* state);
  void put_back(ThreadState& ended);

  Recorder& recorder_;
  const Clock* clock_ = nullptr;
  SingleWriterAtomic<bool> is_usable_{true};
  pthread_key_t key_{};
  SingleWriterAtomic<ThreadState*> newest_;
  std::atomic<int> threads_that_may_run_host_kernels_{0};
  std::mutex mutex_;
  std::vector<ThreadState*> unused_;
};

}  // namespace kp
