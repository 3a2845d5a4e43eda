#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// A repeat that stopped early would be the fastest, so only whole runs count.
struct LeftOutRepeat {
  std::string name;
  std::string reason;  ///< The end of a sentence, such as `was cut short`.
};

/// One or more runs of the same command.
class Repeats {
 public:
  explicit Repeats(Summary only_run) { runs_.push_back(std::move(only_run)); }
  /// `runs` is not empty. Throws if they are plainly not of one command, as when their ranks
  /// differ.
  Repeats(std::vector<Summary> runs, std::vector<LeftOutRepeat> left_out);

  /// The fastest first.
  const std::vector<Summary>& runs() const { return runs_; }
  /// A busy machine only ever slows a run, so this one stands for all.
  const Summary& fastest() const { return runs_.front(); }
  const std::vector<LeftOutRepeat>& left_out() const { return left_out_; }

  /// `kp run` puts a run into a subfolder if its folder is taken. The user then believes that the
  /// folder holds the new run.
  void set_later_run(std::optional<std::string> path) { later_run_ = std::move(path); }
  const std::optional<std::string>& later_run() const { return later_run_; }

  /// Those of the fastest run, and then those about the repeats.
  std::vector<std::string> warnings() const;

 private:
  std::vector<Summary> runs_;
  std::vector<LeftOutRepeat> left_out_;
  std::optional<std::string> later_run_;
};

/// Those of `kp run --tag`, by key.
std::map<std::string, std::string> tags_of(const Summary& run);
/// Without the program's folder, since two builds are rarely in the same one.
std::vector<std::string> comparable_command(const Summary& run);
/// The default one's name, or empty.
std::string back_end_of(const Summary& run);

/// The share of the run in which it could have gone on, but other threads had the cores. 0 if that
/// was not measured.
double core_wait_share(const Summary& run);
/// From this `core_wait_share` on, the machine counts as busy.
constexpr double busy_machine_share = 0.1;

}  // namespace kp
