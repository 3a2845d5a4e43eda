#include "core/roles.hpp"
#include "high_water_mark.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {
namespace {

class HighWaterMark : public Reporter {
 public:
  void start(const Startup& startup) override { greet_as_hwm(startup); }
  void report(const Profile& profile) override { print_high_water_mark(profile.process_peak_kb); }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::HighWaterMark, "highwater-mark",
                       "Prints the most physical memory that the process held.");
