#include <algorithm>
#include <cstdio>

#include "formats/escape.hpp"
#include "formats/timer_text.hpp"
#include "kp/define_tool.hpp"
#include "merged_profile.hpp"
#include "record/reentrant_mutex.hpp"

namespace kp {
namespace {

/// A program that finalizes Kokkos on its way to `MPI_Abort` leaves Views or regions behind.
bool looks_cut_short(const Profile& profile) {
  return std::any_of(profile.memory.begin(), profile.memory.end(),
                     [](const MemorySpace& space) { return !space.leaked.empty(); }) ||
         std::any_of(profile.repairs.begin(), profile.repairs.end(),
                     [](const RepairNote& repair) { return repair.id == "open-region"; });
}

class ProfileTool : public MergingReporter, public DeviceTimed {
 public:
  Topics topics() const override { return topic::spans | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }
  bool wants_details() const override { return true; }

  void report(const Profile& profile) override {
    const std::lock_guard lock(mutex_);
    if (!write(profile)) {
      // With no file to show for the run, the timer's table is all that can be saved of it.
      print(to_timer_text(for_display(flatten(profile)), TimerLayout::end_of_run));
    } else if (profile.run.rank == 0 || is_merged_) {
      print_path();
    }
  }

  bool merges_by_default() const override { return false; }

  // `MPI_Abort` gives no later chance to write.
  void await_merge(const Profile& profile) override {
    if (looks_cut_short(profile)) write(profile);
  }

  std::unique_ptr<RankSum> start_sum(const Profile& profile) override {
    return std::make_unique<MergedProfile>(profile, [this](const Profile& merged) {
      const std::lock_guard lock(mutex_);
      if (!write(merged)) return false;
      is_merged_ = true;
      print_path();
      path_.reset();  // The file is the job's now.
      return true;
    });
  }

  void notice_merge() override {
    const std::lock_guard lock(mutex_);
    is_merged_ = true;
    if (path_) std::remove(path_->c_str());
  }

 private:
  bool write(const Profile& profile) {
    const std::lock_guard lock(mutex_);
    // Under the usual name, a rank would count twice in a report of the folder.
    const std::string_view extension = is_merged_ ? ".after-mpi.json" : profile_extension;
    const auto path = write_file(process_name().append(extension), to_profile_json(profile));
    if (path) path_ = path;
    return path.has_value();
  }

  void print_path() const {
    print_banner("KokkosP: Profile written to " + printable(path_.value_or("")) +
                 " (read it with kp report)\n");
  }

  /// No other thread may put this rank's own profile over the job's, or back beside it.
  ReentrantMutex mutex_;
  std::optional<std::string> path_;  ///< Of the last file that was written.
  bool is_merged_ = false;
};

}  // namespace
}  // namespace kp

KP_DEFINE_TOOL(kp::ProfileTool, "profile",
               "Records time, memory, copies and fences in <host>-<pid>.kp.json, for kp report.");
