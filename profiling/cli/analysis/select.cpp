#include "cli/analysis/select.hpp"

#include <utility>
#include <vector>

#include "base/text/units.hpp"
#include "cli/analysis/accounts.hpp"
#include "kokkos/names.hpp"
#include "model/profile_sum.hpp"

namespace kp {
namespace {

void cut_to_region(Measurements& profile, const std::string& region) {
  profile.focus = display_name(region);
  profile.seconds = 0;
  profile.devices = {};
  CallTree cut{CallNode{}};
  cut[0].slices.coarsen(profile.tree[0].slices.level());
  std::vector<std::size_t> places(profile.tree.size());  // 0 for a node outside the region.
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    CallNode& node = profile.tree[index];
    node.parent = places[node.parent];
    if (node.parent == 0) {
      if (node.kind != Kind::region || display_name(node.label) != profile.focus) continue;
      profile.seconds = to_nanoseconds(profile.seconds + node.timing.seconds);
      cut[0].slices += node.slices;
    }
    node.metrics.erase(metric::other_threads_seconds);  // The region's time is all threads'.
    places[index] = cut.size();
    cut.push_back(std::move(node));
  }
  profile.tree = std::move(cut);
}

// Starts from an empty profile, so that a part that is added to the model is left out by default.
Profile selected_part(const Selection& selection, Measurements& all, std::size_t ranks,
                      double run_seconds) {
  Profile cut;
  cut.had_overlapping_kernels = do_kernels_overlap(all);
  cut.seconds = all.seconds;
  cut.tree = std::move(all.tree);
  cut.metrics = std::move(all.metrics);
  cut.complete = all.complete;
  cut.timing = all.timing;
  cut.gpu_bursts = all.gpu_bursts;
  cut.devices = std::move(all.devices);
  cut.hardware = std::move(all.hardware);
  cut.run = std::move(all.run);
  cut.accounting = all.accounting;
  cut.code = std::move(all.code);
  if (selection.has_window()) cut_to_window(cut, ranks, run_seconds, selection.from, selection.to);
  if (selection.region) cut_to_region(cut, *selection.region);
  cut.accounting.core_wait_seconds *= ratio(cut.seconds, all.seconds);  // Only its total is known.
  return cut;
}

Spread seconds_of_ranks(const JobProfile& job, const Profile& cut) {
  const Spread& runs = job.run_seconds;
  if (!cut.window) {
    for (const JobRow& row : job.span_rows) {
      if (row.kind == Kind::region && row.label == cut.focus)
        return row.rank_seconds.over(runs.ranks);
    }
  } else if (cut.focus.empty()) {
    const auto [from, to] = *cut.window;
    return {runs.ranks, std::clamp(runs.min, from, to) - from, cut.seconds, to - from,
            runs.slowest};
  }
  const double mean = cut.seconds / static_cast<double>(runs.ranks);
  return {runs.ranks, mean, cut.seconds, mean, cut.run.rank};
}

}  // namespace

void select(const Selection& selection, Profile& profile) {
  if (!selection.cuts()) return;
  Profile cut = selected_part(selection, profile, 1, profile.seconds);
  cut.repairs = std::move(profile.repairs);
  profile = std::move(cut);
}

// A job's rows cover all call paths. So they are made anew from its tree, as if from one rank's.
void select(const Selection& selection, JobProfile& job) {
  if (!selection.cuts()) return;
  const Profile all_ranks = selected_part(selection, job, job.rank_count(), job.run_seconds.max);
  ProfileSum sum;
  sum.add(all_ranks, job.ranks.front().source);
  JobProfile cut = std::move(sum).finish();
  if (job.rank_count() > 1) cut.ranks.clear();
  cut.run_seconds = seconds_of_ranks(job, all_ranks);
  cut.repairs = std::move(job.repairs);
  cut.ranks_by_timing = std::move(job.ranks_by_timing);
  job = std::move(cut);
}

std::vector<std::string> selection_notes(const Measurements& cut) {
  std::vector<std::string> notes;
  if (cut.window) {
    notes.push_back(
        "This covers only the time from " + seconds_text(cut.window->from) + " to " +
        seconds_text(cut.window->to) + ", in whole slices of " +
        seconds_text(Slices::seconds_at_level(cut.tree[0].slices.level())) +
        ". Memory, Views, sections, energy, percentiles, custom metrics and facts on launches, "
        "limits and threads cannot be cut to "
        "it, and are left out.");
  }
  if (!cut.focus.empty()) {
    notes.push_back("This covers only the region \"" + cut.focus +
                    "\", and in it only the work of the threads that entered it. Memory, Views, "
                    "sections, energy and "
                    "a GPU's counters and busy time cannot be cut to it, and are left out.");
  }
  return notes;
}

}  // namespace kp
