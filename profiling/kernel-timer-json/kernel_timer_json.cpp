#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "core/roles.hpp"
#include "formats/timer_json.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/saved_file.hpp"

namespace kp {
namespace {

class KernelTimerJson : public Reporter, public DeviceTimed {
 public:
  // Upstream gives the Chrome trace the same name, so the trace must know to pick another.
  KernelTimerJson() { claim_once(file_.name()); }

  Topics topics() const override { return topic::kernels; }
  Topics fenced() const override { return topics(); }

  /// The timer's layout adds kernel times up as if no two kernels overlapped, as on a GPU they do.
  bool prefers_device_times() const override { return false; }

  void start(const Startup& startup) override {
    print_banner(greeting("LDMS JSON Connector Initialized", startup));
  }

  void report(const Profile& profile) override { save(profile); }

  Saving saving() const override { return Saving::signals; }
  void save(const Profile& profile) override {
    file_.write(to_ranked_timer_json(flatten(profile), rank_));
  }

 private:
  SavedFile file_{ranked_process_name() + ".json"};
  int rank_ = launcher_rank();
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::KernelTimerJson, "kernel-timer-json",
    "Times each kernel. Writes <host>-<pid>-<rank>.json in the timer's oldest schema.");
