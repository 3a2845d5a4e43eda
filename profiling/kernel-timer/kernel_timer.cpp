#include "base/settings.hpp"
#include "core/roles.hpp"
#include "formats/dat.hpp"
#include "formats/timer_json.hpp"
#include "formats/timer_text.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/saved_file.hpp"

namespace kp {
namespace {

class KernelTimer : public Reporter, public DeviceTimed {
 public:
  Topics topics() const override { return topic::kernels | topic::regions; }
  Topics fenced() const override { return topics(); }

  /// The timer's layout adds kernel times up as if no two kernels overlapped, as on a GPU they do.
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
    if (!(is_on(setting::timer_binary) || is_on(setting::timer_json)) || written.empty()) {
      const char delimiter = read_text(setting::timer_delimiter).value_or(" ").front();
      print(to_timer_text(for_display(std::move(table)), TimerLayout::end_of_run, delimiter));
    }
    print(written);
  }

 private:
  /// Like upstream, this reads its settings at the end, since a program may set them itself.
  static bool is_on(const Setting& setting) { return read_switch(setting).value_or(false); }

  /// Both return a line that says so for each file that was written.
  std::string write_files(const KernelTable& table) {
    std::string written;
    const bool json = is_on(setting::timer_json);
    const bool binary = is_on(setting::timer_binary) || !json;
    if (binary) written += write(dat_file_, to_dat(table));
    if (json) written += write(json_file_, to_timer_json(table));
    // A file of the other kind is from before the setting changed, and has fewer calls.
    if (binary != json && !written.empty()) (binary ? json_file_ : dat_file_).remove();
    return written;
  }
  static std::string write(SavedFile& file, std::string_view contents) {
    const auto path = file.write(contents);
    return path ? "KokkosP: Kernel timing written to " + *path + " \n" : "";
  }

  SavedFile dat_file_{process_name() + ".dat"};
  SavedFile json_file_{process_name() + ".json"};
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::KernelTimer, "kernel-timer",
    "Times each kernel and region. Prints a table, and writes <host>-<pid>.dat.");
