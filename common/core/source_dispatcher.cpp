#include "core/source_dispatcher.hpp"

#include <atomic>
#include <cmath>

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"

namespace kp {
namespace {

std::atomic<const SourceDefinition*> newest_source{nullptr};

}  // namespace

Source::~Source() = default;

/// The loader runs static constructors one at a time.
SourceDefinition::SourceDefinition(const char* source_name, Create create_source) noexcept
    : name(source_name), create(create_source), older(newest_source) {
  newest_source = this;
}

SourceDispatcher::SourceDispatcher(bool are_wanted, Recorder& recorder)
    : repairs_(recorder.repairs) {
  if (!are_wanted) return;
  for (const SourceDefinition* defined = newest_source; defined != nullptr;
       defined = defined->older) {
    try {
      Running running{defined->name, defined->create(), {}};
      if (running.source == nullptr) continue;
      for (const Metric& metric : running.source->metrics())
        running.keys.push_back(recorder.metrics.add(metric));
      running_.push_back(std::move(running));
    } catch (...) {
      note_failure(defined->name);
    }
  }
}

/// As a repair, so that whoever reads the profile learns of it too.
void SourceDispatcher::note_failure(const std::string& name) {
  repairs_.note(Repair::failed_source, name + ": " + current_cause());
}

void SourceDispatcher::measure_each(ThreadState& thread) {
  const NoCancellation no_cancellation;
  std::vector<double>& amounts = thread.measured_amounts;
  for (Running& running : running_) {
    if (running.has_failed) continue;
    amounts.assign(running.keys.size(), 0);
    try {
      running.source->measure(amounts.data());
    } catch (...) {
      running.has_failed = true;
      note_failure(running.name);
      continue;
    }
    for (std::size_t index = 0; index < amounts.size(); ++index) {
      if (amounts[index] > 0 && std::isfinite(amounts[index]))
        thread.spans.add_to_metric(running.keys[index], amounts[index]);
    }
  }
}

}  // namespace kp
