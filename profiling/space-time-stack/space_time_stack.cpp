#include <cstdlib>

#include "core/roles.hpp"
#include "core/settings.hpp"
#include "formats/stack_report.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

class SpaceTimeStack : public Reporter {
 public:
  Topics topics() const override { return fenced() | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }

  void arguments(int count, char** words) override {
    if (count == 0) return;
    // The first word is the program, except in the variable. Some users put one there too.
    const char* variable = std::getenv("KOKKOS_TOOLS_ARGS");
    const bool only_word_is_option =
        count == 1 && variable != nullptr && trimmed(variable) == *words;
    const bool first_is_option =
        only_word_is_option || (variable != nullptr && parse_number(*words));

    std::string options;
    for (int index = first_is_option ? 0 : 1; index < count; ++index) {
      options.append(" ").append(words[index]);
    }
    if (!options.empty()) set_threshold(trimmed(options));
  }

  void report(const Profile& profile) override {
    if (profile.timing == TimingMethod::launch) {
      warn("space-time-stack shows launch times, not kernel times, since the GPU was not fenced");
    }
    // If the file cannot be written, the text is all that can be saved of the run.
    if (!json_ || !write_file("noname.json", to_stack_json(profile, threshold_))) {
      print(to_stack_text(profile, threshold_));
    }
  }

 private:
  void set_threshold(std::string_view text) {
    const auto percent =
        parse_number(ends_with(text, "%") ? text.substr(0, text.size() - 1) : text);
    if (percent && *percent >= 0) {
      threshold_ = *percent;
    } else {
      warn("space-time-stack takes one argument, a threshold in percent, and not \"" +
           std::string(text) + "\"; using the default (0.1)");
    }
  }

  double threshold_ = 0.1;
  bool json_ = is_set(setting::stack_json);
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::SpaceTimeStack, "space-time-stack",
               "Prints time as a call tree, and the allocations at each memory space's peak.\n"
               "  --kokkos-tools-args=<threshold>\n"
               "      Hide rows with under this percentage of the run. Default: 0.1.");
