#pragma once

#include <map>

#include "base/reentrant_mutex.hpp"
#include "kp/tool.hpp"

namespace kp {

/// The sampler's verbose lines: one before and one after the other tools hear of a sample's begin,
/// and the same for its end. As a `Tool`, it prints those that come after.
class SampleLog : public Tool {
 public:
  explicit SampleLog(long long verbosity) : verbosity_(verbosity) {}

  bool is_on() const { return verbosity_ > 0; }

  /// Numbers a launch, sampled or not.
  void count_launch(const Span& kernel);
  void before_begin(const Span& sample);
  void before_end(const Span& sample);

  Topics topics() const override { return is_on() ? topic::kernels : topic::none; }
  void begin(const Span& sample) override;
  void end(const Span& sample) override;

 private:
  void say(const Span& sample, const char* what);
  void say_if_fenced(const Span& sample) const;

  long long verbosity_;
  ReentrantMutex mutex_;
  std::uint64_t launches_ = 0;
  std::map<std::uint32_t, std::uint64_t> last_number_by_thread_;
  std::map<std::uint64_t, std::uint64_t> number_by_id_;
};

}  // namespace kp
