#include "core/roles.hpp"
#include "core/saving/saved_file.hpp"
#include "core/setup/banner.hpp"
#include "core/setup/settings.hpp"
#include "formats/dat.hpp"
#include "formats/timer_json.hpp"
#include "formats/timer_text.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

class KernelTimer : public Reporter, public DeviceTimed {
 public:
  Topics topics() const override { return topic::kernels | topic::regions; }
  Topics fenced() const override { return topics(); }

  /// Its layout takes it that no two kernels overlap.
  bool prefers_device_times() const override { return false; }

  void start(const Startup& startup) override {
    print_banner(greeting("Simple Kernel Timer Library Initialized", startup));
  }

  Saving saving() const override { return Saving::signals; }
  void save(const Profile& profile) override { write_files(flatten(profile)); }

  void report(const Profile& profile) override {
    KernelTable table = flatten(profile);
    // Files come first: they must not depend on a pipe that may have closed.
    const std::string written = write_files(table);
    // With no file to show for the run, the table is all that can be saved of it.
    if (!(binary_ || json_) || written.empty()) {
      print(to_timer_text(for_display(std::move(table)), TimerLayout::end_of_run, delimiter_));
    }
    print(written);
  }

 private:
  /// Both return a line that says so for each file that was written.
  std::string write_files(const KernelTable& table) {
    std::string written;
    if (binary_ || !json_) written += write(dat_file_, to_dat(table));
    if (json_) written += write(json_file_, to_timer_json(table));
    return written;
  }
  static std::string write(SavedFile& file, std::string_view contents) {
    const auto path = file.write(contents);
    return path ? "KokkosP: Kernel timing written to " + *path + " \n" : "";
  }

  SavedFile dat_file_{process_name() + ".dat"};
  SavedFile json_file_{process_name() + ".json"};
  bool binary_ = read_switch(setting::timer_binary).value_or(false);
  bool json_ = read_switch(setting::timer_json).value_or(false);
  char delimiter_ = read_text(setting::timer_delimiter).value_or(" ").front();
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::KernelTimer, "kernel-timer",
               "Times each kernel and region. Prints a table, and writes <host>-<pid>.dat.");
