#pragma once

#include <functional>

#include "base/reentrant_mutex.hpp"
#include "kp/tool.hpp"
#include "view-check/report.hpp"

namespace kp::view_check {

/// Checks the Views before a launch, for what host code wrote, and after it.
class Checker : public Tool {
 public:
  /// `wait_for_devices` fences if a back end is asynchronous and the fence cannot hang. The tool
  /// does not ask for fences through `fenced`, so that a launch which is not checked gets none.
  explicit Checker(std::function<void()> wait_for_devices);

  Topics topics() const override {
    return topic::kernels | topic::regions | topic::copies | topic::memory;
  }

  void begin(const Span& span) override;
  void end(const Span& span) override;
  void memory(const MemoryEvent& event) override;
  void finish() override;

 private:
  template <class Work>
  void exclusively(Work work);
  void check(const Interval& interval);

  std::function<void()> wait_for_devices_;
  const Options options_;
  CallStacks stacks_;

  ReentrantMutex mutex_;  ///< Guards all below. It is never held during a fence.
  bool is_busy_ = false;
  Launches launches_{options_};
  LiveViews views_{stacks_, options_.poisons};
  Report report_{options_, stacks_, views_.poison_sources()};
  std::uint64_t checks_ = 0;
};

}  // namespace kp::view_check
