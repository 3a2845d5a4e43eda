#include "kokkos-sampler/sample_log.hpp"

#include "base/cout_output.hpp"

namespace kp {

void SampleLog::count_launch(const Span& kernel) {
  const std::lock_guard lock(mutex_);
  last_number_by_thread_[kernel.begin.thread] = ++launches_;
}

void SampleLog::before_begin(const Span& sample) {
  const std::lock_guard lock(mutex_);
  number_by_id_[sample.id] = last_number_by_thread_[sample.begin.thread];
  say(sample, "calling child-begin function...");
  say_if_fenced(sample);
}

void SampleLog::begin(const Span& sample) { say(sample, "finished with child-begin function."); }

void SampleLog::before_end(const Span& sample) {
  say(sample, "calling child-end function...");
  say_if_fenced(sample);
}

void SampleLog::end(const Span& sample) {
  const std::lock_guard lock(mutex_);
  say(sample, "finished with child-end function.");
  number_by_id_.erase(sample.id);
}

void SampleLog::say(const Span& sample, const char* what) {
  const std::lock_guard lock(mutex_);
  print_to_cout("KokkosP: sample " + std::to_string(number_by_id_[sample.id]) + ' ' + what + '\n');
}

void SampleLog::say_if_fenced(const Span& sample) const {
  if (verbosity_ < 2 || !sample.fenced) return;
  // The misspelling is upstream's, and scripts may look for it.
  print_to_cout("KokkosP: Sampler utility sucessfully invoked tool-induced fence on device 0.\n");
}

}  // namespace kp
