#include "cli/analysis/summary_builder.hpp"

#include <algorithm>

#include "cli/analysis/interruption_warning.hpp"
#include "cli/analysis/totals.hpp"

namespace kp {
namespace {

bool has_overflowed_bytes(const Summary& summary) {
  const Totals all(summary);
  std::uint64_t highest = std::max(all.copied_or_filled_bytes(), all.leaked_bytes);
  for (const auto& [name, view] : summary.views) highest = std::max(highest, view.use.bytes);
  return highest == highest_byte_sum;
}

/// For a mix with timer files, whose calls no histogram holds.
void forget_durations(Summary& summary) {
  for (auto* rows : {&summary.kernels, &summary.regions, &summary.sections}) {
    for (SpanRow& row : *rows) row.timing.durations = {};
  }
}

}  // namespace

void SummaryBuilder::add(Profile profile, const std::string& source) {
  run_check_.add(profile);
  profile.run.rank = take_free_rank(profile.run.rank);
  if (!profile.complete) interrupted_.emplace_back(profile, profile.memory);
  sum_.add(profile, source);
}

void SummaryBuilder::add(JobProfile job, const std::string& /*source*/) {
  run_check_.add(job);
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
    interrupted_.emplace_back(job, memory);
  }
  sum_.add(job);
}

void SummaryBuilder::add(const KernelTable& table, const std::string& source) {
  run_check_.add_timer_file();
  sum_.add(table, source, take_free_rank(0));
}

/// Timer files name no rank, and profiles of different runs name the same ones.
int SummaryBuilder::take_free_rank(int wanted) {
  while (!taken_ranks_.insert(wanted).second) wanted = lowest_free_rank_++;
  return wanted;
}

Summary SummaryBuilder::finish() && {
  Summary summary = summary_of_merged(std::move(sum_).finish());
  summary.detailed = !run_check_.has_timer_files();
  if (!summary.detailed) forget_durations(summary);
  summary.interrupted = std::move(interrupted_);
  const std::optional<std::string> mixed = run_check_.mixed_runs();
  const std::optional<std::string> missing = run_check_.missing_ranks();
  summary.mixes_runs = mixed.has_value();
  summary.lacks_ranks = missing.has_value();
  std::vector<std::string> first;
  for (const auto& warning : {mixed, missing, run_check_.exit_without_finalize()}) {
    if (warning) first.push_back(*warning);
  }
  if (!summary.complete) first.push_back(interruption_warning(summary, run_check_));
  summary.warnings.insert(summary.warnings.begin(), first.begin(), first.end());
  if (has_overflowed_bytes(summary)) {
    summary.warnings.emplace_back(
        "Some sums of bytes stopped at 16,384 PiB, the most that kp counts. They are too low, and "
        "so are means and bandwidths made from them.");
  }
  return summary;
}

}  // namespace kp
