#include <algorithm>
#include <chrono>
#include <map>

#include "base/reentrant_mutex.hpp"
#include "base/settings.hpp"
#include "base/system/file_io.hpp"
#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "core/roles.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/per_label.hpp"

namespace kp {
namespace {

/// The `index`th number of the SplitMix64 sequence that starts at `seed`. It has no state, so
/// the samples do not depend on how threads interleave.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + index * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

std::optional<double> read_probability() {
  const std::optional<double> percent = read_number(setting::sampler_probability);
  if (!percent || (*percent >= 0 && *percent <= 100)) return percent;
  warn(std::string(setting::sampler_probability.variable) + " is a percentage; using " +
       (*percent < 0 ? "0" : "100"));
  return std::clamp(*percent, 0.0, 100.0);
}

/// The sampler's verbose lines: one before and one after the other tools get a sample's begin, and
/// the same for its end. The log is the last `Tool` of the list in order to print the lines after.
class SampleLog : public Tool {
 public:
  bool is_on() const { return verbosity_ > 0; }
  Topics topics() const override { return is_on() ? topic::kernels : topic::none; }

  /// Numbers a launch, sampled or not.
  void count_launch(const Span& kernel) {
    const std::lock_guard lock(mutex_);
    last_number_by_thread_[kernel.begin.thread] = ++launches_;
  }

  void before_begin(const Span& sample) {
    const std::lock_guard lock(mutex_);
    number_by_id_[sample.id] = last_number_by_thread_[sample.begin.thread];
    say(sample, "calling child-begin function...");
    say_if_fenced(sample);
  }

  void begin(const Span& sample) override { say(sample, "finished with child-begin function."); }

  void before_end(const Span& sample) {
    say(sample, "calling child-end function...");
    say_if_fenced(sample);
  }

  void end(const Span& sample) override {
    const std::lock_guard lock(mutex_);
    say(sample, "finished with child-end function.");
    number_by_id_.erase(sample.id);
  }

 private:
  void say(const Span& sample, const char* what) {
    const std::lock_guard lock(mutex_);
    print_to_cout("KokkosP: sample " + std::to_string(number_by_id_[sample.id]) + ' ' + what +
                  '\n');
  }

  void say_if_fenced(const Span& sample) const {
    if (verbosity_ < 2 || !sample.fenced) return;
    // The misspelling is upstream's, and scripts may look for it.
    print_to_cout("KokkosP: Sampler utility sucessfully invoked tool-induced fence on device 0.\n");
  }

  long long verbosity_ = read_integer(setting::sampler_verbose, 0).value_or(0);
  ReentrantMutex mutex_;
  std::uint64_t launches_ = 0;
  std::map<std::uint32_t, std::uint64_t> last_number_by_thread_;
  std::map<std::uint64_t, std::uint64_t> number_by_id_;
};

class KokkosSampler : public Selector {
 public:
  KokkosSampler() {
    const std::optional<double> percent = read_probability();
    percent_ = percent.value_or(percent_);
    if (!percent) skip_ = read_integer(setting::sampler_skip, 0);
    const auto clock = std::chrono::system_clock::now().time_since_epoch().count();
    seed_ = random_bits(static_cast<std::uint64_t>(given_seed_ >= 0 ? given_seed_ : clock), 1);
  }

  Tool* closer() override { return &log_; }
  Topics topics() const override { return log_.topics(); }
  void begin(const Span& sample) override { log_.before_begin(sample); }
  void end(const Span& sample) override { log_.before_end(sample); }

  void start(const Startup& /*startup*/) override {
    if (!log_.is_on()) return;
    print(formatted(
        "KokkosP: Next library to call: {}\n"
        "KokkosP: Loading child library of sampler..\n"
        "KokkosP: Seeding random number generator using {} for random sampling.\n"
        "KokkosP: {}\n",
        printable(next_entry), given_seed_ >= 0 ? formatted("seed {}", given_seed_) : "clock",
        skip_ ? formatted("Sampling rate set to: {}", *skip_)
              : formatted("Probability for the sampler set to: {:g}", percent_)));
  }

  bool admits(const Span& kernel) override {
    if (log_.is_on()) log_.count_launch(kernel);
    const std::uint64_t launch = ++launches_[kernel.label_id];
    if (skip_) return launch % (static_cast<std::uint64_t>(*skip_) + 1) == 0;
    const std::uint64_t bits =
        random_bits(seed_ ^ std::hash<std::string_view>{}(kernel.label), launch);
    return static_cast<double>(bits >> 11U) * 0x1p-53 * 100 < percent_;
  }

 private:
  double percent_ = 10;
  std::optional<long long> skip_;
  long long given_seed_ = read_integer(setting::random_seed).value_or(-1);
  std::uint64_t seed_ = 0;
  PerLabel<std::uint64_t> launches_;
  SampleLog log_;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::KokkosSampler, "kokkos-sampler",
                       "Lets the tools after it see only a sample of each kernel's launches.");
