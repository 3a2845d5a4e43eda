#include "base/run_mark.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <sstream>

#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/text/format.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// All of this process's mark but its name.
std::atomic<const std::string*> mark_prefix{nullptr};

}  // namespace

// A mark is an empty folder whose name says it all, so it is never seen half-written.
void leave_run_mark() {
  const char* folder = std::getenv(run_mark_variable);
  if (folder == nullptr || !claim_once(run_mark_variable)) return;
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  mark_prefix =
      new std::string(formatted("{}/{} {} {} {} ", folder, now.count(), launcher_rank(),
                                launcher_ranks(), std::hash<std::string>()(launcher_job())));
  // Not its parents: they are gone if `kp run` has ended.
  std::error_code ignored;
  std::filesystem::create_directory(*mark_prefix + process_name(), ignored);
}

void rename_run_mark(const std::string& old_process_name) {
  std::error_code ignored;
  if (const std::string* prefix = mark_prefix)
    std::filesystem::rename(*prefix + old_process_name, *prefix + process_name(), ignored);
}

std::vector<RunMark> run_marks_in(const std::filesystem::path& folder) {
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
