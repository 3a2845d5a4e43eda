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
  Profile part = as_merged(std::move(profile), source);
  run_check_.add(part);
  add_with_free_ranks(std::move(part));
}

void SummaryBuilder::add(const KernelTable& table, const std::string& source) {
  run_check_.add_timer_file();
  add_with_free_ranks(as_merged(table, source));
}

/// Timer files name no rank, and profiles of different runs name the same ones.
void SummaryBuilder::add_with_free_ranks(Profile part) {
  std::map<int, int> new_numbers;
  const auto renumber = [&](int& rank) {
    const auto [entry, is_new] = new_numbers.try_emplace(rank, rank);
    while (is_new && !taken_ranks_.insert(entry->second).second)
      entry->second = lowest_free_rank_++;
    rank = entry->second;
  };
  renumber(part.run.rank);
  part.merged.value().for_each_rank(renumber);
  if (!part.complete) interrupted_.emplace_back(part, part.run.rank);
  sum_.add(part);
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
