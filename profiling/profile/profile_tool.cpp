#include <algorithm>
#include <functional>

#include "base/reentrant_mutex.hpp"
#include "base/text/escape.hpp"
#include "core/interceptions.hpp"
#include "core/merging/merging_reporter.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_text.hpp"
#include "kp/output.hpp"
#include "model/profile_sum.hpp"
#include "sources/energy/energy_sources.hpp"
#include "sources/mpi/interception.hpp"
#include "sources/openmp/thread_timing.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/saved_file.hpp"

namespace kp {
namespace {

/// A program that finalizes Kokkos on its way to `MPI_Abort` leaves Views or regions behind.
bool looks_cut_short(const Profile& profile) {
  return std::any_of(profile.memory.begin(), profile.memory.end(),
                     [](const MemorySpace& space) { return !space.leaked.empty(); }) ||
         std::any_of(profile.repairs.begin(), profile.repairs.end(),
                     [](const RepairNote& repair) { return repair.id == "open-region"; });
}

/// Ranks pass each other the text of merged profiles.
class MergedProfile : public RankSum {
 public:
  /// Gets the whole job's profile, and returns whether it could be saved.
  using Save = std::function<bool(const JobProfile&)>;

  /// This rank's profile is written and read back too, so that it is rounded as its file would be.
  MergedProfile(const Profile& own, Save save) : save_(std::move(save)) {
    sum_.add(from_profile_json(to_profile_json(own)).value(), process_name());
  }

  void add(const std::string& message) override {
    sum_.add(from_profile_json<JobProfile>(message).value());
  }
  std::string message() override { return to_profile_json(finish()); }
  bool report() override {
    JobProfile job = finish();
    for (auto& [name, source] : job.energy.sources) {
      if (source.counters.size() > JobProfile::most_listed) source.counters.clear();
    }
    return save_(job);
  }

 private:
  JobProfile finish() {
    JobProfile job = std::move(sum_).finish();
    job.shorten_list();
    return job;
  }

  ProfileSum sum_;
  Save save_;
};

class ProfileTool : public MergingReporter,
                    public DeviceTimed,
                    public CallInterceptor,
                    public EnergyMeasuring {
 public:
  Topics topics() const override { return topic::spans | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions | topic::copies; }
  bool wants_details() const override { return true; }

  void intercept(Intercepted calls) override {
    calls == Intercepted::mpi_calls ? redirect_mpi_calls() : redirect_parallel_regions();
  }

  EnergySources open_energy_sources() override { return energy_sources_of_this_process(); }

  Saving saving() const override { return Saving::snapshots; }
  void save(const Profile& profile) override {
    const std::lock_guard lock(mutex_);
    if (stage_ != Stage::wrote_job) write(profile);
  }

  void report(const Profile& profile) override {
    const std::lock_guard lock(mutex_);
    if (!write(profile)) {
      // With no file to show for the run, the timer's table is all that can be saved of it.
      print(to_timer_text(for_display(flatten(profile)), TimerLayout::end_of_run));
    } else if (profile.run.rank == 0 || stage_ == Stage::merged) {
      print_path();
    }
  }

  bool merges_by_default() const override { return false; }

  // `MPI_Abort` gives no later chance to write.
  void await_merge(const Profile& profile) override {
    if (looks_cut_short(profile)) write(profile);
  }

  std::unique_ptr<RankSum> start_sum(const Profile& profile) override {
    return std::make_unique<MergedProfile>(profile, [this](const JobProfile& merged) {
      const std::lock_guard lock(mutex_);
      if (!write(merged)) return false;
      print_path();
      stage_ = Stage::wrote_job;
      return true;
    });
  }

  void notice_merge() override {
    const std::lock_guard lock(mutex_);
    if (stage_ == Stage::alone) file_.remove();
    stage_ = Stage::merged;
  }

 private:
  enum class Stage : std::uint8_t {
    alone,      ///< `file_` is for this rank's own profile.
    wrote_job,  ///< Rank 0 has put the job's there, and the merge has yet to end.
    merged,
  };

  template <class ProcessOrJob>
  bool write(const ProcessOrJob& profile) {
    const std::lock_guard lock(mutex_);
    return file()
        .write_in_pieces([&](const TextSink& sink) { write_profile_json(profile, sink); })
        .has_value();
  }

  SavedFile& file() { return stage_ == Stage::alone ? file_ : file_after_merge_; }

  void print_path() {
    print_banner("KokkosP: Profile written to " + printable(file().path()) +
                 " (read it with kp report)\n");
  }

  /// No other thread may put this rank's own profile over the job's, or back beside it.
  ReentrantMutex mutex_;
  SavedFile file_{process_name().append(profile_extension)};
  /// Under the usual name, a rank would count twice in a report of the folder.
  SavedFile file_after_merge_{process_name() + ".after-mpi.json"};
  Stage stage_ = Stage::alone;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::ProfileTool, "profile",
    "Records time, memory, copies and fences in <host>-<pid>.kp.json, for kp report.");
