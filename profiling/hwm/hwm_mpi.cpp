#include <cstring>
#include <stdexcept>

#include "base/rank.hpp"
#include "core/merging/merging_reporter.hpp"
#include "high_water_mark.hpp"
#include "model/job_profile.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {
namespace {

class PeakSum : public RankSum {
 public:
  explicit PeakSum(std::uint64_t kb) : peaks_(Spread::of(static_cast<double>(kb), 0)) {}

  void add(const std::string& message) override {
    Spread others;
    if (message.size() != sizeof others) throw std::runtime_error("a rank's message is damaged");
    std::memcpy(&others, message.data(), sizeof others);
    peaks_ += others;
  }

  std::string message() override { return {reinterpret_cast<const char*>(&peaks_), sizeof peaks_}; }

  bool report() override {
    print_high_water_mark(static_cast<std::uint64_t>(peaks_.max), process_peaks_line(peaks_));
    return true;
  }

 private:
  Spread peaks_;
};

class JobHighWaterMark : public MergingReporter {
 public:
  void start(const Startup& startup) override {
    if (launcher_rank() == 0) greet_as_hwm(startup);
  }

  void report(const Profile& profile) override { print_high_water_mark(profile.process_peak_kb); }

  bool merges_by_default() const override { return true; }
  std::unique_ptr<RankSum> start_sum(const Profile& profile) override {
    return std::make_unique<PeakSum>(profile.process_peak_kb);
  }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::JobHighWaterMark, "highwater-mark-mpi",
    "Prints the highest, lowest and average peak of physical memory of a job's ranks.");
