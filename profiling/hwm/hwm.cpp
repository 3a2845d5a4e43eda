#include "core/banner.hpp"
#include "core/roles.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

class HighWaterMark : public Reporter {
 public:
  void start(const Startup& startup) override {
    print_banner(greeting("High Water Mark Library Initialized", startup));
  }

  void report(const Profile& profile) override {
    print_banner("\nKokkosP: Finalization of profiling library.\n");
    print("KokkosP: High water mark memory consumption: " +
          std::to_string(profile.process_peak_kb) + " kB\n\n");
  }
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::HighWaterMark, "highwater-mark",
               "Prints the most physical memory that the process held.");
