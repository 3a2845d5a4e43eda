#include "core/banner.hpp"
#include "core/rank.hpp"
#include "core/roles.hpp"
#include "core/tools_state.hpp"
#include "formats/timer_json.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

class KernelTimerJson : public Reporter, public DeviceTimed {
 public:
  // Upstream gives the Chrome trace the same name, so that one must know to pick another.
  KernelTimerJson() { ToolsState::instance().claim(file_name_); }

  Topics topics() const override { return topic::kernels; }
  Topics fenced() const override { return topics(); }

  /// Its layout takes it that no two kernels overlap.
  bool prefers_device_times() const override { return false; }

  void start(const Startup& startup) override {
    print_banner(greeting("LDMS JSON Connector Initialized", startup));
  }

  void report(const Profile& profile) override {
    write_file(file_name_, to_ranked_timer_json(flatten(profile), launcher_rank()));
  }

 private:
  std::string file_name_ = ranked_process_name() + ".json";
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::KernelTimerJson, "kernel-timer-json",
               "Times each kernel. Writes <host>-<pid>-<rank>.json in the timer's oldest schema.");
