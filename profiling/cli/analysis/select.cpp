#include "cli/analysis/select.hpp"

#include <utility>
#include <vector>

#include "kokkos/names.hpp"
#include "model/profile_sum.hpp"

namespace kp {

// Starts from an empty profile, so that a part that is added to the model is left out by default.
void select(const Selection& selection, Profile& profile) {
  if (!selection.region) return;
  Profile cut;
  cut.focus = display_name(*selection.region);
  std::vector<std::size_t> places(profile.tree.size());  // 0 for a node outside the region.
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    CallNode& node = profile.tree[index];
    node.parent = places[node.parent];
    if (node.parent == 0) {
      if (node.kind != Kind::region || display_name(node.label) != cut.focus) continue;
      cut.seconds = to_nanoseconds(cut.seconds + node.timing.seconds);
    }
    places[index] = cut.tree.size();
    cut.tree.push_back(std::move(node));
  }
  cut.metrics = std::move(profile.metrics);
  cut.complete = profile.complete;
  cut.timing = profile.timing;
  cut.run = std::move(profile.run);
  cut.repairs = std::move(profile.repairs);
  profile = std::move(cut);
}

// A job's rows cover all call paths. So they are made anew from its tree, as if from one rank's.
void select(const Selection& selection, JobProfile& job) {
  if (!selection.region) return;
  Profile all_ranks;
  static_cast<Measurements&>(all_ranks) = job;
  select(selection, all_ranks);
  ProfileSum sum;
  sum.add(all_ranks, job.ranks.front().source);
  JobProfile cut = std::move(sum).finish();
  if (job.rank_count() > 1) cut.ranks.clear();
  for (const JobRow& row : job.span_rows) {
    if (row.kind == Kind::region && row.label == cut.focus) cut.run_seconds = row.rank_seconds;
  }
  cut.run_seconds = cut.run_seconds.over(job.rank_count());
  cut.repairs = std::move(job.repairs);
  cut.ranks_by_timing = std::move(job.ranks_by_timing);
  job = std::move(cut);
}

std::string focus_note(const std::string& region) {
  return "This covers only the region \"" + region +
         "\", and in it only the work of the threads that entered it. Memory, Views, sections and "
         "a GPU's busy time cannot be cut to it, and are left out.";
}

}  // namespace kp
