#include <cstdlib>

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/file_io.hpp"
#include "base/text/strings.hpp"
#include "core/merging/merging_reporter.hpp"
#include "kp/output.hpp"
#include "space-time-stack/stack_report.hpp"
#include "space-time-stack/time_trees.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {
namespace {

void warn_of_launch_times(const Profile& profile) {
  if (profile.timing == TimingMethod::launch)
    warn("space-time-stack shows launch times, not kernel times, since the GPU was not fenced");
}

void write_trees(const TimeTrees& trees, double threshold, const std::string& json_name) {
  // If the file cannot be written, the text is all that can be saved of the run.
  if (is_set(setting::stack_json) && write_file(json_name, to_stack_json(trees, threshold))) return;
  if (trees.bottom_up_levels != TimeTrees::all_levels) {
    warn("the call paths are too many or too deep for a whole bottom-up tree; it stops at level " +
         std::to_string(trees.bottom_up_levels));
  }
  print_to_cout(to_stack_text(trees, threshold));
}

class StackSum : public RankSum {
 public:
  StackSum(const Profile& profile, double threshold)
      : trees_(TimeTrees::of_rank(profile)), threshold_(threshold) {}

  void add(const std::string& message) override { trees_ += from_stack_message(message); }
  std::string message() override { return to_stack_message(trees_); }
  bool report() override {
    write_trees(trees_, threshold_, "noname.json");
    return true;
  }

 private:
  TimeTrees trees_;
  double threshold_;
};

class SpaceTimeStack : public MergingReporter {
 public:
  Topics topics() const override { return fenced() | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }

  void arguments(int count, char** values) override {
    if (count == 0) return;
    // The first argument is the program's name, unless the arguments come from KOKKOS_TOOLS_ARGS.
    // Some users put a program's name there too.
    const char* variable = std::getenv("KOKKOS_TOOLS_ARGS");
    const bool only_argument_is_option =
        count == 1 && variable != nullptr && trimmed(variable) == *values;
    const bool first_is_option =
        only_argument_is_option || (variable != nullptr && parse_number(*values));

    std::string options;
    for (int index = first_is_option ? 0 : 1; index < count; ++index) {
      options.append(" ").append(values[index]);
    }
    if (!options.empty()) set_threshold(trimmed(options));
  }

  void report(const Profile& profile) override {
    warn_of_launch_times(profile);
    const std::string number = rank_ > 0 || is_merged_ ? '-' + std::to_string(rank_) : "";
    write_trees(TimeTrees::of_process(profile, threshold_), threshold_,
                "noname" + number + ".json");
  }

  bool merges_by_default() const override { return KP_STACK_MERGES != 0; }
  std::unique_ptr<RankSum> start_sum(const Profile& profile) override {
    if (profile.run.rank == 0) warn_of_launch_times(profile);
    return std::make_unique<StackSum>(profile, threshold_);
  }
  void notice_merge() override { is_merged_ = true; }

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
  int rank_ = launcher_rank();
  bool is_merged_ = false;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::SpaceTimeStack, "space-time-stack",
    "Prints time as a call tree, and the allocations at each memory space's peak.\n"
    "  --kokkos-tools-args=<threshold>\n"
    "      Hide rows with under this percentage of the run. Default: 0.1.");
