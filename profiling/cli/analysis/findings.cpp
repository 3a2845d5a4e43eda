#include "cli/analysis/findings.hpp"

#include <algorithm>
#include <utility>

#include "base/text/units.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

// What is worth a person's attention. Counts and times are those of the average rank.
constexpr double least_share_of_run = 0.01;
constexpr double least_seconds = 100e-6;
constexpr double least_reallocations = 10;
/// Kokkos raises no event before an allocation, so this stands for what it and its free cost.
constexpr double least_seconds_per_allocation = 1e-6;
/// An initialization that nothing shows to be needless must be dearer: the zeros may be used.
constexpr double least_initialization_share = 0.05;
constexpr double least_initialization_seconds = 5e-3;
constexpr double small_copy_bytes = 1024;
constexpr double least_small_copies = 100;
constexpr double longest_empty_fence_seconds = 50e-6;
constexpr double least_blocking_reductions = 10;
constexpr double least_tiny_launches = 1000;
constexpr double tiny_host_seconds = 5e-6;
constexpr double tiny_fenced_seconds = 20e-6;  // The fences alone take about half of this.
constexpr double least_unlabelled_share = 0.1;

class Adviser {
 public:
  explicit Adviser(const Summary& summary) : summary_(summary) {}

  std::vector<Finding> findings() && {
    for (const auto& [name, view] : summary_.view_rows) {
      check_leak(name, view);
      if (is_kokkos_own(name)) continue;
      if (!check_repeated_allocation(name, view.use)) check_initialization(name, view);
    }
    for (const CopyRow& copy : summary_.copies) check_copy(copy);
    for (const FenceRow& fence : summary_.fences) check_idle_fence(fence);
    for (const auto& [kernel, waits] : summary_.reduction_waits) check_reduction(kernel, waits);
    if (summary_.timing != TimingMethod::launch) {
      for (const JobRow& kernel : summary_.kernels) {
        if (is_kernel(kernel.kind)) check_tiny_kernel(kernel);
      }
      for (Finding& finding : find_imbalance(summary_)) findings_.push_back(std::move(finding));
      for (Finding& finding : find_slowdowns(summary_)) findings_.push_back(std::move(finding));
    }
    check_unlabelled_kernels();
    sort_largest_first(findings_,
                       [](const Finding& row) { return std::pair(row.seconds, row.bytes); });
    return std::move(findings_);
  }

 private:
  /// `evidence` is a sentence without its full stop.
  void add(const std::string& id, const std::string& subject, const Sites& sites,
           std::string evidence, const std::string& remedy, double seconds = 0,
           std::uint64_t bytes = 0) {
    if (summary_.rank_count() > 1)
      evidence += " (all " + counted(summary_.rank_count(), "rank") + " together)";
    findings_.push_back(
        {id, subject, evidence + '.', remedy, seconds, bytes, summary_.site_names.rows(sites)});
  }

  bool matters(double seconds, double share = least_share_of_run,
               double least = least_seconds) const {
    return seconds >= least && seconds >= share * summary_.run_seconds.mean();
  }

  void check_leak(const std::string& name, const ViewRow& view) {
    if (view.leaked.bytes == 0 || !summary_.complete) return;
    add("leak", name, view.use.sites,
        bytes_text(view.leaked.bytes) + " in " + counted(view.leaked.allocations, "allocation") +
            " was never freed",
        summary_.run.finalized
            ? "Let each View and its owner go out of scope before "
              "Kokkos::finalize, and pair kokkos_malloc with kokkos_free."
            : "The program exited without Kokkos::finalize: let its Views go out "
              "of scope, and finalize.",
        0, view.leaked.bytes);
  }

  bool check_repeated_allocation(const std::string& name, const ViewUse& use) {
    const auto again = static_cast<double>(use.reallocations);
    const double measured = (use.initialization_seconds + use.destruction_seconds) *
                            ratio(again, static_cast<double>(use.allocations));
    const double seconds =
        summary_.per_rank(std::max(measured, again * least_seconds_per_allocation));
    if (summary_.per_rank(again) < least_reallocations || !matters(seconds)) return false;
    add("repeated-allocation", name, use.sites,
        "Allocated " + counted(use.allocations, "time") + ", " + bytes_text(use.bytes) + " in all",
        "Keep the View outside the loop, and grow it with Kokkos::realloc only when it is too "
        "small.",
        seconds);
    return true;
  }

  void check_initialization(const std::string& name, const ViewRow& view) {
    const double all = summary_.per_rank(view.use.initialization_seconds);
    const double overwritten =
        all * std::min(1.0, ratio(static_cast<double>(view.overwritten),
                                  static_cast<double>(view.use.initializations)));
    const std::string idiom =
        "allocate it with Kokkos::view_alloc(Kokkos::WithoutInitializing, label).";
    if (matters(overwritten)) {
      add("needless-initialization", name, view.use.sites,
          "Initialized and then wholly copied over, " + counted(view.overwritten, "time"),
          "If no host code reads it in between, " + idiom, overwritten);
    } else if (matters(all, least_initialization_share, least_initialization_seconds)) {
      add("needless-initialization", name, view.use.sites,
          "Initializing it takes " + rounded_text(percent(all, summary_.run_seconds.mean())) +
              "% of the run",
          "If every entry is written before it is read, " + idiom, all);
    }
  }

  void check_copy(const CopyRow& copy) {
    if (is_kokkos_own(copy.to) || is_kokkos_own(copy.from)) return;
    // A copy to a plain variable is known by its source.
    const std::string& view = is_scalar_side(copy.to) ? copy.from : copy.to;
    const Timing useless = Timing(copy.empty) += copy.onto_itself;
    if (matters(summary_.per_rank(useless.seconds))) {
      add("useless-copy", view, copy.useless_sites,
          counted(useless.calls, "deep copy", "deep copies") + " moved nothing (" +
              count_text(copy.empty.calls) + " empty, " + count_text(copy.onto_itself.calls) +
              " onto the source itself), but still fenced",
          "Skip the copy where the View is empty or both data() pointers are "
          "equal, as a host mirror's can be.",
          summary_.per_rank(useless.seconds));
    }

    const std::uint64_t calls = copy.all.calls - useless.calls;
    const double seconds = summary_.per_rank(copy.all.seconds - useless.seconds);
    const double bytes_each = ratio(static_cast<double>(copy.bytes), static_cast<double>(calls));
    if (summary_.per_rank(calls) < least_small_copies || bytes_each > small_copy_bytes ||
        !matters(seconds))
      return;
    add("small-copies", view, copy.sites,
        (copy.fill ? counted(calls, "fill") : counted(calls, "deep copy", "deep copies")) +
            " of about " + bytes_text(bytes_each) + " each",
        "Gather such values in one View and copy that once, or pass deep_copy an execution space "
        "so that it does not fence.",
        seconds);
  }

  void check_idle_fence(const FenceRow& fence) {
    if (!matters(summary_.per_rank(fence.idle.seconds))) return;
    const double each = ratio(fence.idle.seconds, static_cast<double>(fence.idle.calls));
    add("idle-fence", fence.name, fence.idle_sites,
        counted(fence.idle.calls, "fence") + " of about " + seconds_text(each) +
            " each followed another with no Kokkos kernel or copy between",
        each < longest_empty_fence_seconds
            ? "Remove this Kokkos::fence, unless it is for work from outside Kokkos."
            : "That is long for an empty fence: keep this Kokkos::fence if it waits for work from "
              "outside Kokkos, such as cuBLAS's, and else remove it.",
        summary_.per_rank(fence.idle.seconds));
  }

  void check_reduction(const std::string& kernel, const Timing& waits) {
    if (is_kokkos_own(kernel) || summary_.per_rank(waits.calls) < least_blocking_reductions ||
        !matters(summary_.per_rank(waits.seconds)))
      return;
    Sites sites;
    for (const JobRow& row : summary_.kernels) {
      if (row.label == kernel) sites += row.sites;
    }
    add("blocking-reduction", kernel, sites,
        "The host waited " + counted(waits.calls, "time") + " because the result is a scalar",
        "Reduce into a View and read it later, or combine several reductions in one "
        "parallel_reduce.",
        summary_.per_rank(waits.seconds));
  }

  void check_tiny_kernel(const JobRow& kernel) {
    const Timing& timing = kernel.timing;
    const double mean = ratio(timing.seconds, static_cast<double>(timing.calls));
    // Only the short calls count, and the median keeps a few long ones from hiding them.
    const double typical = timing.durations.empty() ? mean : timing.durations.percentile(0.5);
    const double seconds =
        summary_.per_rank(std::min(mean, typical) * static_cast<double>(timing.calls));
    const double tiny =
        summary_.timing == TimingMethod::fenced ? tiny_fenced_seconds : tiny_host_seconds;
    if ((is_kokkos_own(kernel.label) && !kernel.is_type_name) ||
        summary_.per_rank(timing.calls) < least_tiny_launches || typical > tiny ||
        !matters(seconds))
      return;
    add("tiny-kernels", kernel.label, kernel.sites,
        counted(timing.calls, "launch", "launches") + " of about " + seconds_text(typical) +
            " each, so launching is much of the cost",
        "Fuse it with its neighbours, or move the loop around it into the kernel "
        "with an MDRangePolicy or a TeamPolicy.",
        seconds);
  }

  void check_unlabelled_kernels() {
    const JobRow* longest = nullptr;
    Timing unlabelled;
    double all_seconds = 0;
    for (const JobRow& kernel : summary_.kernels) {
      all_seconds += kernel.timing.seconds;
      if (!kernel.is_type_name) continue;
      if (longest == nullptr) longest = &kernel;
      unlabelled += {kernel.timing.calls, kernel.timing.seconds};
    }
    if (longest == nullptr || unlabelled.seconds <= least_unlabelled_share * all_seconds) return;
    add("unlabelled-kernels", longest->label, longest->sites,
        rounded_text(percent(unlabelled.seconds, all_seconds)) + "% of kernel time, in " +
            counted(unlabelled.calls, "launch", "launches") +
            ", is under C++ type names such as this one",
        "Pass a label as the first argument: parallel_for(\"name\", policy, functor).");
  }

  const Summary& summary_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_findings(const Summary& summary) { return Adviser(summary).findings(); }

}  // namespace kp
