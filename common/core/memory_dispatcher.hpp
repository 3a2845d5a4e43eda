#pragma once

#include <vector>

#include "base/reentrant_mutex.hpp"
#include "core/accountant.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "record/memory_ledger.hpp"

namespace kp {

/// Takes allocations and frees one at a time, so that listeners see totals in the order of time.
class MemoryDispatcher {
 public:
  MemoryDispatcher(ToolChain& chain, Recorder& recorder, Accountant& accountant,
                   const Clock& clock);

  /// `event` holds what Kokkos said. `queued_at` is 0 unless it comes from the `Backlog`.
  void take(ThreadState& thread, MemoryEvent& event, Ticks queued_at = 0);
  bool may_be_queued() const { return recorded_ && listeners_.empty(); }

  /// Waits for the event in progress, and lets no listener hear of a later one.
  void stop();
  void resume();

  MemoryLedger::Image image();

 private:
  Accountant& accountant_;
  const Clock& clock_;
  const bool recorded_;
  const bool detailed_;
  const std::vector<LoadedTool*> listeners_;
  ReentrantMutex mutex_;
  bool stopped_ = false;
  std::uint64_t latest_ns_ = 0;
  SingleWriterAtomic<bool> ledger_is_changing_;
  MemoryLedger ledger_;
};

}  // namespace kp
