#include "core/setup/run_mark.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <sstream>

#include "core/setup/rank.hpp"
#include "core/tools_state.hpp"
#include "kp/output.hpp"

namespace kp {

// A mark is an empty folder whose name says it all, so it is never seen half-written.
void leave_run_mark() {
  const char* folder = std::getenv(run_mark_variable);
  if (folder == nullptr || !ToolsState::instance().claim(run_mark_variable)) return;
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  const std::string name = std::to_string(now.count()) + ' ' + std::to_string(launcher_rank()) +
                           ' ' + std::to_string(launcher_ranks()) + ' ' +
                           std::to_string(std::hash<std::string>()(launcher_job())) + ' ' +
                           process_name();
  // Not its parents: they are gone if `kp run` has ended.
  std::error_code ignored;
  std::filesystem::create_directory(std::filesystem::path(folder) / name, ignored);
}

std::vector<RunMark> read_run_marks(const std::filesystem::path& folder) {
  std::vector<RunMark> marks;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    std::istringstream name(entry.path().filename());
    RunMark mark;
    if (name >> mark.started_us >> mark.rank >> mark.job_ranks >> mark.job >> mark.process)
      marks.push_back(mark);
  }
  std::sort(marks.begin(), marks.end(),
            [](const RunMark& a, const RunMark& b) { return a.started_us < b.started_us; });
  return marks;
}

}  // namespace kp
