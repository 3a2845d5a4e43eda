#include "cli/analysis/summary_builder.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/text/units.hpp"

namespace kp {
namespace {

InterruptedRank interrupted_rank(const Measurements& profile,
                                 const std::vector<MemorySpace>& memory) {
  constexpr std::size_t most_views = 10;
  InterruptedRank rank{profile.run.rank, profile.seconds, profile.interruption};
  std::vector<LiveView> views;
  for (const MemorySpace& space : memory) {
    for (const ViewBytes& view : space.leaked) {
      views.push_back({space.name, view});
      rank.live_bytes += view.bytes;
    }
  }
  rank.live_names = views.size();
  sort_largest_first(views, [](const LiveView& live) { return live.view.bytes; });
  views.resize(std::min(most_views, views.size()));
  rank.largest_views.assign(views.begin(), views.end());  // A move would keep the whole buffer.
  return rank;
}

std::string mixed_timing_warning(const std::map<TimingMethod, SomeRanks>& timed) {
  constexpr std::array<const char*, 5> ways{"on the host", "between fences", "by the GPU",
                                            "by launches only", "in an unknown way"};
  std::string list;
  for (const auto& [method, ranks] : timed) {
    list += (list.empty() ? "" : ", ") + count_text(ranks.count) + ' ' +
            ways.at(static_cast<std::size_t>(method)) + " (rank " + std::to_string(ranks.lowest) +
            (ranks.count > 1 ? " and others)" : ")");
  }
  return "The ranks were timed differently: " + list +
         ". A kernel's figures combine these times, which may not be comparable.";
}

bool has_overflowed_bytes(const Summary& summary) {
  const Totals all(summary);
  std::uint64_t highest = std::max(all.copied_or_filled_bytes(), all.leaked_bytes);
  for (const auto& [name, view] : summary.view_rows) highest = std::max(highest, view.use.bytes);
  return highest == highest_byte_sum;
}

double seconds_on_other_threads(const Summary& summary) {
  double seconds = 0;
  for (const CallNode& node : summary.tree)
    seconds += node.parent == 0 ? node.other_threads_seconds() : 0;
  return seconds;
}

/// The most important first.
std::vector<std::string> warnings_of(const Summary& summary, const RunCheck& files) {
  std::vector<std::string> warnings = selection_notes(summary);
  if (!summary.has_time_outside_kernels()) {
    warnings.emplace_back(
        "The region's time is the host's. The GPU kernels that it launched can overlap and outlast "
        "it, so their shares can pass 100%.");
  }
  if (!summary.has_spreads())
    warnings.push_back("Within a " + summary.whole() +
                       ", a merged profile gives only the ranks' mean.");
  for (const auto& warning :
       {files.mixed_runs(), files.missing_ranks(), files.exit_without_finalize()}) {
    if (warning) warnings.push_back(*warning);
  }
  if (!summary.complete) warnings.push_back(interruption_warning(summary, files));
  if (summary.timing == TimingMethod::launch) {
    warnings.emplace_back(
        "These are launch times, not kernel times: the back end is asynchronous and was not "
        "fenced (see KOKKOS_TOOLS_GLOBALFENCES).");
  }
  if (summary.mixes_timing()) warnings.push_back(mixed_timing_warning(summary.ranks_by_timing));
  const std::string all = std::to_string(summary.rank_count());
  for (const auto& [ranks, repair] : summary.repairs) {
    const std::string where = "On " + std::to_string(ranks.count) + " of " + all +
                              " ranks (as on rank " + std::to_string(ranks.lowest) + "), ";
    warnings.push_back((summary.rank_count() > 1 ? where : "In this run, ") + repair.message + '.');
  }
  if (summary.ranks.size() < summary.rank_count() && summary.has_spreads()) {
    warnings.push_back("Lists of ranks have the " + std::to_string(summary.ranks.size()) +
                       " with the most time in kernels. All else covers all " + all + '.');
  }
  if (const double others = seconds_on_other_threads(summary); others > 0.01 * summary.seconds) {
    warnings.push_back("The budget follows one thread. Others spent " +
                       seconds_text(summary.per_rank(others)) +
                       " in kernels and regions, which only the other tables have.");
  }
  if (summary.energy.ranks > 0 && summary.energy.ranks < summary.rank_count()) {
    warnings.push_back(
        "Only " + std::to_string(summary.energy.ranks) + " of " + all +
        " ranks could read energy counters and ran for 2 s, so the energy may be too low.");
  }
  if (summary.is_slowed_by_kp()) {
    warnings.push_back("About " + rounded_text(percent(summary.own_seconds, summary.seconds)) +
                       "% of this " + summary.whole() +
                       " is kp's own work, which the findings allow for.");
  }
  if (has_overflowed_bytes(summary)) {
    warnings.emplace_back(
        "Some sums of bytes stopped at 16,384 PiB, the most that kp counts. They are too low, and "
        "so are means and bandwidths made from them.");
  }
  return warnings;
}

}  // namespace

void SummaryBuilder::add(Profile profile, const std::string& source) {
  run_check_.add(profile);
  count_file(profile.metrics);
  profile.run.rank = take_free_rank(profile.run.rank);
  if (!profile.complete) interrupted_.push_back(interrupted_rank(profile, profile.memory));
  select(selection_, profile);
  sum_.add(profile, source);
}

void SummaryBuilder::add(JobProfile job, const std::string& /*source*/) {
  run_check_.add(job);
  count_file(job.metrics);
  std::map<int, int> new_numbers;
  job.for_each_rank([&](int& rank) {
    const auto [entry, is_new] = new_numbers.try_emplace(rank);
    if (is_new) entry->second = take_free_rank(rank);
    rank = entry->second;
  });
  if (!job.complete) {
    std::vector<MemorySpace> memory;
    memory.reserve(job.memory.size());
    for (const MemoryRow& row : job.memory) memory.push_back(row.space);
    interrupted_.push_back(interrupted_rank(job, memory));
  }
  select(selection_, job);
  sum_.add(job);
}

void SummaryBuilder::add(const KernelTable& table, const std::string& source) {
  if (selection_.region)
    throw std::runtime_error("--focus needs profiles: a timer file has no call paths");
  if (selection_.has_window())
    throw std::runtime_error("--from and --to need profiles: a timer file has only totals");
  run_check_.add_timer_file();
  ++files_;
  sum_.add(table, source, take_free_rank(0));
}

void SummaryBuilder::count_file(const MetricTable& metrics) {
  ++files_;
  for (const MetricRow& row : metrics.custom_rows()) ++files_by_metric_[row.id];
}

/// Timer files name no rank, and profiles of different runs name the same ones.
int SummaryBuilder::take_free_rank(int wanted) {
  while (!taken_ranks_.insert(wanted).second) wanted = lowest_free_rank_++;
  return wanted;
}

Summary SummaryBuilder::finish(const Resolve& resolve) && {
  JobProfile job = std::move(sum_).finish();
  const std::vector<std::string> unresolved = resolve ? resolve(job) : std::vector<std::string>{};
  Summary summary(std::move(job));
  summary.detailed = !run_check_.has_timer_files();
  // No histogram holds a timer file's calls, so percentiles would cover only some calls.
  for (auto* rows : {&summary.kernels, &summary.regions, &summary.section_rows}) {
    if (summary.detailed) break;
    for (JobRow& row : *rows) row.timing.durations = {};
  }
  summary.interrupted = std::move(interrupted_);
  summary.mixes_runs = run_check_.mixed_runs().has_value();
  summary.lacks_ranks = run_check_.missing_ranks().has_value();
  summary.warnings = warnings_of(summary, run_check_);
  summary.warnings.insert(summary.warnings.end(), unresolved.begin(), unresolved.end());
  for (const auto& [id, files] : files_by_metric_) {
    if (files == files_) continue;
    summary.warnings.push_back("The metric \"" + id + "\" is in only " + std::to_string(files) +
                               " of " + std::to_string(files_) +
                               " files, so its totals and means are too low.");
  }
  return summary;
}

}  // namespace kp
