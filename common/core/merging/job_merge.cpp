#include "core/merging/job_merge.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <stdexcept>
#include <utility>

#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/text/units.hpp"
#include "core/merging/merging_reporter.hpp"
#include "core/merging/rank_link.hpp"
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
  constexpr long long default_seconds = 60;
  constexpr long long a_year = 365LL * 24 * 3600;  // Much more would overflow a deadline.
  return std::chrono::seconds(
      std::min(read_integer(setting::merge_seconds, 1).value_or(default_seconds), a_year));
}

double seconds_of_kernels(const Profile& profile) { return KernelTotals(flatten(profile)).seconds; }

/// While Kokkos runs, a live View may yet be freed, and so is no leak.
void drop_leaks(Profile& profile) {
  bool had_any = false;
  for (MemorySpace& space : profile.memory)
    had_any = !std::exchange(space.leaked, {}).empty() || had_any;
  if (!had_any) return;
  profile.repairs.push_back(
      {"merged-early", 1,
       "MPI_Finalize came while Views were live, so the profile ends there and shows no leaks"});
}

/// A tool that merges.
struct Member {
  enum class State : std::uint8_t { waiting, merged, alone };

  LoadedTool& loaded;
  MergingReporter& tool;
  ProfileSoFar profile_so_far;
  State state = State::waiting;
  std::shared_ptr<const Profile> final_profile{};  ///< From Kokkos's end until it is reported.
  double merged_kernel_seconds = 0;
};

/// The seconds in kernels since the merge, if the rank has done more than destroy its Views.
std::optional<double> later_work(const Member& member, const Profile& profile) {
  constexpr double least_seconds = 0.1;
  constexpr double least_share = 0.01;
  const double seconds = seconds_of_kernels(profile) - member.merged_kernel_seconds;
  if (seconds < std::max(least_seconds, least_share * profile.seconds)) return std::nullopt;
  return seconds;
}

class JobMerge {
 public:
  /// Null until a tool wants to merge, and in the child of a `fork`. Never destroyed.
  static JobMerge* current() {
    JobMerge* merge = instance;
    return merge != nullptr && merge->process_ == getpid() ? merge : nullptr;
  }

  /// Only one thread at a time activates tools, so only one calls this.
  static void enrol(Member member) {
    if (instance == nullptr) instance = new JobMerge();
    const LockedMembers locked;
    if (locked.merge != nullptr && locked.merge->link_ != nullptr && !locked.merge->has_begun_)
      locked.merge->members_.push_back(std::move(member));
  }

  bool has_begun() const { return has_begun_; }
  int rank() const { return link_->rank(); }

  /// The members, under the lock for as long as this lives. There are none unless there is a merge.
  struct LockedMembers {
    using Iterator = std::deque<Member>::iterator;
    Iterator begin() const { return merge != nullptr ? merge->members_.begin() : Iterator(); }
    Iterator end() const { return merge != nullptr ? merge->members_.end() : Iterator(); }

    JobMerge* const merge = current();
    const std::unique_lock<ReentrantMutex> lock =
        merge != nullptr ? std::unique_lock(merge->mutex_) : std::unique_lock<ReentrantMutex>();
  };

 private:
  JobMerge() {
    try {
      link_ = &link_ranks(at_mpi_finalize);
    } catch (const std::runtime_error& error) {
      if (has_launcher() && launcher_rank() == 0 && launcher_ranks() != 1) warn_alone(error.what());
    }
  }

  static void warn_alone(const std::string& cause) {
    warn("each rank reports on its own: " + cause);
  }

  static void at_mpi_finalize() noexcept {
    const CallbackScope scope;
    JobMerge* merge = current();
    if (merge == nullptr) return;
    contain_failure([&] { merge->merge_all(); }, "the ranks cannot be merged");
    contain_failure(give_up_merge);
  }

  /// No lock is held while this waits for other ranks, so that a dying process can give up.
  void merge_all() {
    std::vector<Member*> members;
    std::string names;
    {
      const std::lock_guard lock(mutex_);
      has_begun_ = true;
      for (Member& member : members_) {
        if (member.state != Member::State::waiting || member.loaded.has_failed) continue;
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
    member.state = Member::State::merged;
    member.final_profile = nullptr;
    member.merged_kernel_seconds = kernel_seconds;
    member.tool.notice_merge();
    return result;
  }

  Profile profile_of(const Member& member) {
    std::unique_lock lock(mutex_);
    if (member.state != Member::State::waiting) throw std::runtime_error("this rank is ending");
    const std::shared_ptr<const Profile> final_profile = member.final_profile;
    lock.unlock();
    Profile profile = final_profile ? *final_profile : member.profile_so_far(member.loaded);
    if (!final_profile) drop_leaks(profile);
    profile.run.rank = link_->rank();
    profile.run.job_ranks = link_->ranks();
    return profile;
  }

  /// A message from every rank would flood the log. Three print it, as one may be missing.
  void tell_failure(const std::string& cause) const {
    if (link_->rank() <= 1 || link_->rank() == link_->ranks() - 1) warn_alone(cause);
  }

  inline static std::atomic<JobMerge*> instance{nullptr};

  const pid_t process_ = getpid();
  const std::chrono::seconds limit_ = merge_time_limit();
  RankLink* link_ = nullptr;
  ReentrantMutex mutex_;  ///< Guards the rest.
  bool has_begun_ = false;
  std::deque<Member> members_;
};

/// Library destructors run after `atexit` handlers, which may still finalize MPI.
[[gnu::destructor]] void give_up_when_unloaded() { contain_failure(give_up_merge); }

}  // namespace

// Defined here so that the core holds the one copy of each class's type information.
RankSum::~RankSum() = default;
MergingReporter::~MergingReporter() = default;

void enrol_for_merge(ToolChain& chain, const ProfileSoFar& profile_so_far) {
  for (LoadedTool& loaded : chain.tools()) {
    auto* tool = dynamic_cast<MergingReporter*>(loaded.reporter);
    if (tool != nullptr && read_switch(setting::merge).value_or(tool->merges_by_default()))
      JobMerge::enrol({loaded, *tool, profile_so_far});
  }
}

bool leave_to_merge(const LoadedTool& tool, const Profile& profile) {
  for (Member& member : JobMerge::LockedMembers()) {
    if (&member.loaded != &tool) continue;
    const JobMerge& merge = *JobMerge::current();
    if (member.state == Member::State::merged) {
      const std::optional<double> seconds = later_work(member, profile);
      if (!seconds) return true;
      warn("rank " + std::to_string(merge.rank()) + " ran kernels for " + seconds_text(*seconds) +
           " after MPI_Finalize. The merged report lacks them, so this rank also reports on its "
           "own");
      return false;
    }
    if (merge.has_begun() || is_process_exiting()) member.state = Member::State::alone;
    if (member.state == Member::State::alone) return false;
    member.final_profile = std::make_shared<Profile>(profile);
    member.tool.await_merge(profile);
    return true;
  }
  return false;
}

bool is_covered_by_merge(const LoadedTool& tool, const Profile& profile) {
  for (const Member& member : JobMerge::LockedMembers()) {
    if (&member.loaded == &tool)
      return member.state == Member::State::merged && !later_work(member, profile);
  }
  return false;
}

void save_held_profiles() {
  for (const Member& member : JobMerge::LockedMembers()) {
    if (member.final_profile) member.tool.save(*member.final_profile);
  }
}

bool awaits_merge() {
  const JobMerge::LockedMembers members;
  return std::any_of(members.begin(), members.end(),
                     [](const Member& member) { return member.final_profile != nullptr; });
}

void give_up_merge() {
  for (Member& member : JobMerge::LockedMembers()) {
    if (member.state == Member::State::waiting) member.state = Member::State::alone;
    if (const auto profile = std::exchange(member.final_profile, nullptr))
      member.loaded.call([&](Tool& /*tool*/) { member.tool.report(*profile); });
  }
}

}  // namespace kp
