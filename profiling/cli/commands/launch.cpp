#include "cli/commands/launch.hpp"

#include "base/rank.hpp"
#include "kp/output.hpp"

namespace kp::cli {

Launch Launch::of_this_process() {
  Launch launch{launcher_rank(), launcher_ranks(), ""};
  if (!has_launcher()) launch.ranks = 1;
  if (launch.rank >= launch.ranks) launch.ranks = 0;
  const std::string identity = launch.is_alone() ? process_name() : launcher_job();
  launch.job = "job-" + std::to_string(std::hash<std::string>()(identity)) + '-' +
               std::to_string(launch.ranks);
  return launch;
}

}  // namespace kp::cli
