#include "core/merging/job_merge.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/text/units.hpp"
#include "core/merging/mpi_module.hpp"
#include "core/merging/rank_reduction.hpp"
#include "core/tools_state.hpp"
#include "kp/output.hpp"
#include "model/kernel_table.hpp"

namespace kp {
namespace {

/// Succeeds if all ranks merge the same tools, so that no tool gets another's message.
class RollCall : public RankSum {
 public:
  explicit RollCall(const std::string& tools) : answer_("tools:" + tools) {}

  void add(const std::string& message) override {
    if (message != answer_) answer_ = differing;
  }
  std::string message() override { return answer_; }
  bool report() override { return answer_ != differing; }

 private:
  static constexpr const char* differing = "differing";

  std::string answer_;
};

std::chrono::seconds merge_time_limit() {
  constexpr long long usual = 60;
  constexpr long long a_year = 365LL * 24 * 3600;  // Much more would overflow a deadline.
  return std::chrono::seconds(
      std::min(read_integer(setting::merge_seconds, 1).value_or(usual), a_year));
}

double seconds_of_kernels(const Profile& profile) { return KernelTotals(flatten(profile)).seconds; }

/// While Kokkos runs, what is allocated may yet be freed.
void drop_leaks(Profile& profile) {
  bool had_any = false;
  for (MemorySpace& space : profile.memory)
    had_any = !std::exchange(space.leaked, {}).empty() || had_any;
  if (!had_any) return;
  profile.repairs.push_back(
      {"merged-early", 1,
       "MPI_Finalize came while Views were live, so the profile ends there and shows no leaks"});
}

class JobMerge {
 public:
  /// Null until a tool wants to merge, and in the child of a `fork`. Never destroyed.
  static JobMerge* current() {
    JobMerge* merge = instance;
    return merge != nullptr && merge->process_ == getpid() ? merge : nullptr;
  }

  /// Only one thread at a time activates tools.
  static void start() {
    if (instance == nullptr) instance = new JobMerge();
  }

  void enrol(LoadedTool& loaded, MergingReporter& tool, const ProfileSoFar& profile_so_far) {
    const std::lock_guard lock(mutex_);
    if (link_ != nullptr && !has_begun_) members_.push_back({loaded, tool, profile_so_far});
  }

  bool take_over(const LoadedTool& loaded, const Profile& profile) {
    const std::lock_guard lock(mutex_);
    Member* member = member_for(loaded);
    if (member == nullptr) return false;
    if (member->state == State::merged) {
      const std::optional<double> seconds = later_work(*member, profile);
      if (!seconds) return true;
      warn("rank " + std::to_string(link_->rank()) + " ran kernels for " + seconds_text(*seconds) +
           " after MPI_Finalize. The merged report lacks them, so this rank also reports on its "
           "own");
      return false;
    }
    if (has_begun_ || is_process_exiting()) member->state = State::alone;
    if (member->state == State::alone) return false;
    member->final_profile = std::make_shared<Profile>(profile);
    member->tool.await_merge(profile);
    return true;
  }

  bool covers(const LoadedTool& loaded, const Profile& profile) {
    const std::lock_guard lock(mutex_);
    const Member* member = member_for(loaded);
    return member != nullptr && member->state == State::merged && !later_work(*member, profile);
  }

  void save_held_profiles() {
    const std::lock_guard lock(mutex_);
    for (Member& member : members_) {
      if (member.final_profile) member.tool.save(*member.final_profile);
    }
  }

  bool holds_profiles() {
    const std::lock_guard lock(mutex_);
    return std::any_of(members_.begin(), members_.end(),
                       [](const Member& member) { return member.final_profile != nullptr; });
  }

  void give_up() {
    const std::lock_guard lock(mutex_);
    for (Member& member : members_) {
      if (std::exchange(member.state, State::alone) == State::merged) member.state = State::merged;
      if (const auto profile = std::exchange(member.final_profile, nullptr))
        member.loaded.call([&](Tool& /*tool*/) { member.tool.report(*profile); });
    }
  }

 private:
  enum class State : std::uint8_t { waiting, merged, alone };

  struct Member {
    LoadedTool& loaded;
    MergingReporter& tool;
    ProfileSoFar profile_so_far;
    State state = State::waiting;
    std::shared_ptr<const Profile> final_profile{};  ///< From Kokkos's end until it is reported.
    double merged_kernel_seconds = 0;
  };

  JobMerge() {
    try {
      link_ = &link_ranks(at_mpi_finalize);
    } catch (const std::runtime_error& error) {
      if (has_launcher() && launcher_rank() == 0 && launcher_ranks() != 1) warn_alone(error.what());
    }
  }

  Member* member_for(const LoadedTool& loaded) {
    const auto member = std::find_if(members_.begin(), members_.end(),
                                     [&](const Member& each) { return &each.loaded == &loaded; });
    return member != members_.end() ? &*member : nullptr;
  }

  static void warn_alone(const std::string& cause) {
    warn("each rank reports on its own: " + cause);
  }

  static void at_mpi_finalize() noexcept {
    const CallbackScope scope;
    JobMerge* merge = current();
    if (merge == nullptr) return;
    try {
      merge->merge_all();
    } catch (...) {
      report_failure("the ranks cannot be merged");
    }
    contain_failure([&] { merge->give_up(); });
  }

  /// No lock is held while it waits, so that a process that is ending can give up.
  void merge_all() {
    std::vector<Member*> members;
    std::string names;
    {
      const std::lock_guard lock(mutex_);
      has_begun_ = true;
      for (Member& member : members_) {
        if (member.state != State::waiting || member.loaded.has_failed) continue;
        members.push_back(&member);
        names += ' ' + member.loaded.name;
      }
    }
    // A late rank can still connect, to ranks that have given up and wait in `MPI_Finalize`.
    const Reduction roll_call =
        link_->connect(std::chrono::steady_clock::now() + limit_)
            ? reduce_over_ranks(*link_, limit_, [&] { return std::make_unique<RollCall>(names); })
            : Reduction::failed;
    if (roll_call == Reduction::failed) {
      return tell_failure("not all ranks came to merge within " + std::to_string(limit_.count()) +
                          " s (see " + setting::merge_seconds.variable + " and " +
                          setting::merge.variable + ')');
    }
    if (roll_call == Reduction::declined)
      return tell_failure("not all ranks came with the same tools to merge");
    for (Member* member : members) {
      const Reduction result = merge(*member);
      if (result == Reduction::declined)
        return tell_failure("rank 0 could not write the job's report");
      if (result == Reduction::failed) return tell_failure("merging failed, or took too long");
    }
  }

  Reduction merge(Member& member) {
    double kernel_seconds = 0;
    const Reduction result = reduce_over_ranks(*link_, limit_, [&] {
      const Profile profile = profile_of(member);
      kernel_seconds = seconds_of_kernels(profile);
      return member.tool.start_sum(profile);
    });
    if (result != Reduction::reported) return result;
    const std::lock_guard lock(mutex_);
    member.state = State::merged;
    member.final_profile = nullptr;
    member.merged_kernel_seconds = kernel_seconds;
    member.tool.notice_merge();
    return result;
  }

  Profile profile_of(const Member& member) {
    std::unique_lock lock(mutex_);
    if (member.state != State::waiting) throw std::runtime_error("this rank is ending");
    const std::shared_ptr<const Profile> final_profile = member.final_profile;
    lock.unlock();
    Profile profile = final_profile ? *final_profile : member.profile_so_far(member.loaded);
    if (!final_profile) drop_leaks(profile);
    profile.run.rank = link_->rank();
    profile.run.job_ranks = link_->ranks();
    return profile;
  }

  /// All ranks would flood the log, and any one may be the rank that never came.
  void tell_failure(const std::string& cause) const {
    if (link_->rank() <= 1 || link_->rank() == link_->ranks() - 1) warn_alone(cause);
  }

  /// Its seconds in kernels after `MPI_Finalize`, if it did more then than destroy its Views.
  static std::optional<double> later_work(const Member& member, const Profile& profile) {
    constexpr double least_seconds = 0.1;
    constexpr double least_share = 0.01;
    const double seconds = seconds_of_kernels(profile) - member.merged_kernel_seconds;
    if (seconds < std::max(least_seconds, least_share * profile.seconds)) return std::nullopt;
    return seconds;
  }

  static std::atomic<JobMerge*> instance;

  const pid_t process_ = getpid();
  const std::chrono::seconds limit_ = merge_time_limit();
  RankLink* link_ = nullptr;
  ReentrantMutex mutex_;  ///< Guards the rest.
  bool has_begun_ = false;
  std::deque<Member> members_;
};

std::atomic<JobMerge*> JobMerge::instance{nullptr};

/// Library destructors run after `atexit` handlers, which may still finalize MPI.
[[gnu::destructor]] void give_up_when_unloaded() { contain_failure(give_up_merge); }

}  // namespace

void enrol_for_merge(ToolChain& chain, const ProfileSoFar& profile_so_far) {
  for (LoadedTool& loaded : chain.tools()) {
    auto* tool = dynamic_cast<MergingReporter*>(loaded.reporter);
    if (tool == nullptr || !read_switch(setting::merge).value_or(tool->merges_by_default()))
      continue;
    JobMerge::start();
    if (JobMerge* merge = JobMerge::current()) merge->enrol(loaded, *tool, profile_so_far);
  }
}

bool leave_to_merge(const LoadedTool& tool, const Profile& profile) {
  JobMerge* merge = JobMerge::current();
  return merge != nullptr && merge->take_over(tool, profile);
}

bool is_covered_by_merge(const LoadedTool& tool, const Profile& profile) {
  JobMerge* merge = JobMerge::current();
  return merge != nullptr && merge->covers(tool, profile);
}

void save_held_profiles() {
  if (JobMerge* merge = JobMerge::current()) merge->save_held_profiles();
}

bool awaits_merge() {
  JobMerge* merge = JobMerge::current();
  return merge != nullptr && merge->holds_profiles();
}

void give_up_merge() {
  if (JobMerge* merge = JobMerge::current()) merge->give_up();
}

}  // namespace kp
