#include "core/roles.hpp"
#include "core/saved_file.hpp"
#include "formats/escape.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_text.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

class ProfileTool : public Reporter {
 public:
  Topics topics() const override { return topic::spans | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }
  bool wants_details() const override { return true; }

  Saving saving() const override { return Saving::snapshots; }
  void save(const Profile& profile) override { file_.write(to_profile_json(profile)); }

  void report(const Profile& profile) override {
    const auto path = file_.write(to_profile_json(profile));
    if (!path) {
      // With no file to show for the run, the timer's table is all that can be saved of it.
      print(to_timer_text(for_display(flatten(profile)), TimerLayout::end_of_run));
    } else if (profile.run.rank == 0) {
      print_banner("KokkosP: Profile written to " + printable(*path) +
                   " (read it with kp report)\n");
    }
  }

 private:
  SavedFile file_{process_name().append(profile_extension)};
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::ProfileTool, "profile",
               "Records time, memory, copies and fences in <host>-<pid>.kp.json, for kp report.");
