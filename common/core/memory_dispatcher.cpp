#include "core/memory_dispatcher.hpp"

#include "core/tools_state.hpp"
#include "kp/output.hpp"

namespace kp {

MemoryDispatcher::MemoryDispatcher(ToolChain& chain, Repairs& repairs, const Clock& clock)
    : clock_(clock),
      recorded_(chain.records(topic::memory, chain.selectors().size())),
      listeners_(chain.listeners(topic::memory, chain.selectors().size())),
      ledger_(repairs) {}

void MemoryDispatcher::take(ThreadState& thread, MemoryEvent event) {
  if (!recorded_ && listeners_.empty()) return;
  const bool keeps_origin = recorded_ && !event.is_free;
  const Label* label = keeps_origin ? &thread.labels.find(event.label) : nullptr;
  const Node* made_in = keeps_origin ? &thread.spans.position() : nullptr;

  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  ledger_is_changing_ = true;
  if (event.is_free) {
    ledger_.free(event);
  } else {
    ledger_.allocate(event, label, made_in);
  }
  ledger_is_changing_ = false;

  if (listeners_.empty()) return;
  event.when = {clock_.now_ns(), thread.index};
  const NoFenceScope no_fence;
  for (LoadedTool* listener : listeners_) listener->call([&](Tool& tool) { tool.memory(event); });
}

void MemoryDispatcher::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
}

std::vector<MemoryLedger::Peak> MemoryDispatcher::family_peaks() {
  if (!recorded_) return {};
  const std::lock_guard lock(mutex_);
  if (!ledger_is_changing_) return ledger_.family_peaks();
  warn("the report has no memory figures: the run ended while they were being updated");
  return {};
}

}  // namespace kp
