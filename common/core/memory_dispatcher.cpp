#include "core/memory_dispatcher.hpp"

#include "core/tools_state.hpp"
#include "kp/output.hpp"

namespace kp {

MemoryDispatcher::MemoryDispatcher(ToolChain& chain, Recorder& recorder, Accountant& accountant,
                                   const Clock& clock)
    : accountant_(accountant),
      clock_(clock),
      recorded_(chain.records(topic::memory, chain.selectors().size())),
      detailed_(recorder.detailed),
      listeners_(chain.listeners(topic::memory, chain.selectors().size())),
      ledger_(recorder.repairs, detailed_ ? &clock : nullptr) {}

void MemoryDispatcher::take(ThreadState& thread, MemoryEvent& event, Ticks queued_at) {
  if (!recorded_ && listeners_.empty()) return;
  const bool keeps_origin = recorded_ && !event.is_free;
  const Label* label = keeps_origin ? &thread.view_labels.next(event.label.data()) : nullptr;
  const Node* made_in = keeps_origin ? &thread.spans.position() : nullptr;
  if (detailed_) {
    thread.waste.see_memory(event, label);
    if (queued_at == 0) accountant_.see_memory(thread, event, label);
  }

  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  ledger_is_changing_ = true;
  if (event.is_free) {
    ledger_.free(event, queued_at);
  } else {
    ledger_.allocate(event, label, made_in, queued_at);
  }
  ledger_is_changing_ = false;

  if (listeners_.empty()) return;
  // A processor may read its counter a little before it has the lock.
  latest_ns_ = std::max(latest_ns_, clock_.now_ns());
  event.when = {latest_ns_, thread.index};
  const NoFenceScope no_fence;
  for (LoadedTool* listener : listeners_) listener->call([&](Tool& tool) { tool.memory(event); });
}

void MemoryDispatcher::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
}

void MemoryDispatcher::resume() {
  const std::lock_guard lock(mutex_);
  stopped_ = false;
}

MemoryLedger::Image MemoryDispatcher::image() {
  if (!recorded_) return {};
  const std::lock_guard lock(mutex_);
  if (!ledger_is_changing_) return ledger_.image();
  warn("the report has no memory figures: the run ended while they were being updated");
  return {};
}

}  // namespace kp
