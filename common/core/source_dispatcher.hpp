#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source.hpp"
#include "core/threads.hpp"

namespace kp {

/// Runs the sources, and records what they measure.
class SourceDispatcher {
 public:
  /// If `are_wanted`, it starts every source that is defined, and adds their metrics to the table.
  SourceDispatcher(bool are_wanted, Recorder& recorder);

  bool empty() const { return running_.empty(); }

  /// Before the thread's innermost span changes.
  void measure(ThreadState& thread) {
    if (!empty()) measure_each(thread);
  }

 private:
  struct Running {
    std::string name;
    std::unique_ptr<Source> source;
    std::vector<MetricKey> keys;
    SingleWriterAtomic<bool> has_failed{};
  };

  void measure_each(ThreadState& thread);
  void note_failure(const std::string& name);

  Repairs& repairs_;
  std::vector<Running> running_;
};

}  // namespace kp
