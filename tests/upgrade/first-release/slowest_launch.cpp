// A whole tool: it names the slowest single launch of a run.
#include <kp/define_tool.hpp>
#include <kp/output.hpp>
#include <mutex>
#include <string>

namespace {

class SlowestLaunch : public kp::Tool {
 public:
  kp::Topics topics() const override { return kp::topic::kernels; }
  kp::Topics fenced() const override { return kp::topic::kernels; }

  void end(const kp::Span& kernel) override {
    const std::uint64_t ns = kernel.end_ns - kernel.begin.ns;
    const std::lock_guard lock(mutex_);  // Several threads may launch kernels.
    if (ns <= slowest_ns_) return;
    slowest_ns_ = ns;
    label_ = kernel.label;
  }

  void finish() override {
    const std::lock_guard lock(mutex_);
    if (slowest_ns_ == 0) return;
    kp::print("Slowest launch: " + kp::printable_label(label_) + ", " +
              std::to_string(slowest_ns_ / 1000) + " us\n");
  }

 private:
  std::mutex mutex_;
  std::uint64_t slowest_ns_ = 0;
  std::string label_;
};

}  // namespace

KP_DEFINE_TOOL(SlowestLaunch, "slowest-launch", "Names the slowest single launch.");
