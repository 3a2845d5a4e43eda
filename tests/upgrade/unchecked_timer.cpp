// A tool that, like the first release's own, does not check the core's build.
#include <kp/define_tool.hpp>
#include <kp/output.hpp>

namespace {

class UncheckedTimer : public kp::Tool {
 public:
  UncheckedTimer() { kp::print("made\n"); }
};

}  // namespace

KP_DEFINE_TOOL(UncheckedTimer, "kernel-timer", KP_SUMMARY);
