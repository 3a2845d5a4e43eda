#include "tool-support/timelines/shared_zero.hpp"

#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include "base/rank.hpp"
#include "base/run_mark.hpp"
#include "base/settings.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "core/dispatcher.hpp"
#include "core/mpi_calls.hpp"
#include "core/tools_state.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;

/// The zero is this long before the first rank's start, since another node's clock may be behind.
constexpr nanoseconds head_start = std::chrono::seconds(1);

/// Launches with the same id, or with none, find the zero of an earlier one. That aligns them just
/// as well, but viewers hold times as doubles, which lose nanoseconds after some weeks.
constexpr nanoseconds longest_offset = std::chrono::hours(14 * 24);

Dispatcher* dispatcher_of(const Tool& tool) {
  Dispatcher* found = nullptr;
  ToolsState::instance().for_each_dispatcher([&](Dispatcher& dispatcher) {
    if (dispatcher.chain().has([&](const LoadedTool& loaded) { return loaded.tool == &tool; }))
      found = &dispatcher;
  });
  return found;
}

bool is_profile(const LoadedTool& loaded) {
  return dynamic_cast<const CallInterceptor*>(loaded.tool) != nullptr;
}

/// The wall-clock time at which `clock` read 0.
nanoseconds wall_time_of_start(const Clock& clock) {
  // Being descheduled between the two readings makes the result too late, so the earliest counts.
  nanoseconds start = nanoseconds::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const nanoseconds since_start(clock.now_ns());
    start = std::min<nanoseconds>(
        start, std::chrono::system_clock::now().time_since_epoch() - since_start);
  }
  return start;
}

/// The time is the target of a symbolic link, which is made atomically with its contents on NFS
/// too. The link is never replaced, so no two ranks can read different times.
nanoseconds agree_on_zero(const fs::path& link, nanoseconds proposal) {
  std::error_code error;
  fs::create_symlink(std::to_string(proposal.count()), link, error);
  if (!error) return proposal;
  if (error != std::errc::file_exists)
    throw std::system_error(error, "cannot create " + link.string());
  const std::optional<long long> zero = parse_integer(fs::read_symlink(link, error).native());
  if (!zero || *zero < 0) throw std::runtime_error(link.string() + " is not a link to a time");
  return nanoseconds(*zero);
}

}  // namespace

SharedZero::SharedZero() {
  if (!has_launcher() || launcher_ranks() == 1) return;
  // `kp run` removes its folder of marks at the end.
  const char* marks = std::getenv(run_mark_variable);
  is_under_kp_run_ = marks != nullptr;
  const fs::path folder = is_under_kp_run_ ? marks : read_text(setting::output_dir).value_or(".");
  const std::size_t job = std::hash<std::string>()(launcher_job());
  std::error_code deleted;
  link_ = fs::current_path(deleted) / folder / formatted(".kp-zero-{:x}-{}", job, launcher_ranks());
}

std::optional<std::int64_t> SharedZero::offset_ns(const Tool& timeline) const {
  Dispatcher* dispatcher = link_.empty() ? nullptr : dispatcher_of(timeline);
  if (dispatcher == nullptr || dispatcher->is_passive()) return std::nullopt;
  if (!is_under_kp_run_ && !dispatcher->chain().has(is_profile)) return std::nullopt;
  try {
    if (!is_under_kp_run_) fs::create_directories(link_.parent_path());
    const Clock& clock = dispatcher->spans().clock();
    const nanoseconds start = wall_time_of_start(clock);
    const nanoseconds now(clock.now_ns());
    const nanoseconds offset = start - agree_on_zero(link_, start - head_start);
    if ((offset + now).count() < 0)
      throw std::runtime_error("this node's clock is behind that of the job's first rank");
    return (offset % longest_offset).count();
  } catch (const std::runtime_error& error) {
    warn("this rank's timeline is not aligned with the others: " + std::string(error.what()));
    return std::nullopt;
  }
}

}  // namespace kp
