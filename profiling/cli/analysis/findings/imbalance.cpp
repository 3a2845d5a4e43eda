// The finding `rank-imbalance`: for one kernel, and for the job as a whole.
#include <algorithm>
#include <set>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"
#include "cli/analysis/short_names.hpp"

namespace kp {
namespace {

constexpr const char* imbalance_id = "rank-imbalance";
constexpr double least_kernel_imbalance = 1.25;
constexpr double least_imbalance_share = 0.05;
constexpr double least_imbalance_seconds = 1e-3;
/// Ranks do not start at the same instant, so in a short run some always wait.
constexpr double least_job_seconds = 20e-3;
constexpr double least_collective_calls = 10;
/// The job gets no finding if one kernel's has this much of its cost.
constexpr double share_told_already = 0.8;

bool is_large(double seconds, const Summary& summary, double least) {
  return seconds >= least && seconds >= least_imbalance_share * summary.run_seconds.mean();
}

double excess_of(const Spread& ranks) { return ranks.max - ranks.mean(); }

std::optional<Finding> kernel_imbalance(const JobRow& kernel, const Summary& summary) {
  const Spread& ranks = kernel.rank_seconds;
  if (!has_firm_time(kernel) || ranks.max < least_kernel_imbalance * ranks.mean() ||
      !is_large(excess_of(ranks), summary, least_imbalance_seconds))
    return std::nullopt;
  return Finding{imbalance_id,
                 kernel.label,
                 "Rank " + std::to_string(ranks.slowest) + " spends " + seconds_text(ranks.max) +
                     " in it, against a mean of " + seconds_text(ranks.mean()) + '.',
                 "Even out the ranks' shares of its range, or see whether that rank shares "
                 "its cores or its GPU.",
                 excess_of(ranks),
                 0,
                 summary.site_names.rows(kernel.sites)};
}

/// A kernel, region or function, and how much of the waiting it may explain.
struct Cause {
  const JobRow* row = nullptr;
  double seconds = 0;
};

/// Waiting evens out the time of a region with MPI calls, so it does not tell who was late.
std::set<std::string> regions_with_mpi(const CallTree& tree) {
  std::set<std::string> names;
  std::vector<double> mpi_seconds(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    if (node.kind == Kind::mpi) mpi_seconds[index] = node.timing.seconds;
    if (node.kind == Kind::region && mpi_seconds[index] > 0.05 * node.timing.seconds)
      names.insert(node.label);
    mpi_seconds[node.parent] += mpi_seconds[index];
  }
  return names;
}

/// Largest first, and only those that have a fiftieth of `cost`.
template <class Weigh>
std::vector<Cause> causes_of(const Summary& summary, double cost, Weigh weigh) {
  const std::set<std::string> with_mpi = regions_with_mpi(summary.tree);
  std::vector<Cause> causes;
  for (const auto* rows : {&summary.regions, &summary.kernels, &summary.host_functions}) {
    for (const JobRow& row : *rows) {
      if (row.kind == Kind::region && with_mpi.count(row.label) > 0) continue;
      if (row.kind == Kind::function && starts_with(row.label, "(")) continue;  // It has no name.
      if (rows == &summary.kernels && !has_firm_time(row)) continue;
      if (const double seconds = weigh(row); seconds >= cost / 50)
        causes.push_back({&row, seconds});
    }
  }
  // A function's time is only an estimate of what its region has exactly.
  sort_largest_first(causes, [](const Cause& cause) {
    return cause.seconds * (cause.row->kind == Kind::function ? 0.5 : 1);
  });
  return causes;
}

/// The innermost region that holds nearly all time of these rows, or null.
const JobRow* region_around(const std::vector<Cause>& causes, const Summary& summary) {
  std::set<std::pair<std::string_view, Kind>> names;
  for (const Cause& cause : causes) names.emplace(cause.row->label, cause.row->kind);
  const CallTree& tree = summary.tree;
  std::vector<double> within(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    if (names.count({node.label, node.kind}) > 0) within[index] = node.work_seconds();
    within[node.parent] += within[index];
  }
  for (std::size_t index = tree.size() - 1; index > 0 && within[0] > 0; --index) {
    if (tree[index].kind != Kind::region || within[index] < 0.9 * within[0]) continue;
    for (const JobRow& region : summary.regions) {
      if (region.label == tree[index].label) return &region;
    }
  }
  return nullptr;
}

/// Such as `the kernel "a" (1 s), the region "b" (2 ms) and 5 more`.
std::string causes_text(const std::vector<Cause>& causes, const Summary& summary) {
  constexpr std::size_t most_named = 3;
  constexpr std::size_t name_bytes = 40;
  const KernelNames names{&summary};
  std::string text;
  for (std::size_t index = 0; index < std::min(most_named, causes.size()); ++index) {
    const JobRow& row = *causes[index].row;
    text += std::string(index == 0 ? "" : ", ") +
            std::string(is_kernel(row.kind) ? "kernel" : kind_name(row.kind)) + " \"" +
            short_names({names.of(row.label)}, name_bytes).front() + "\" (" +
            seconds_text(causes[index].seconds) + ')';
  }
  return causes.size() > most_named
             ? text + " and " + count_text(causes.size() - most_named) + " more"
             : text;
}

Finding job_finding(const Summary& summary, double cost, const std::vector<Cause>& causes,
                    const std::string& seen, const std::string& before_causes,
                    const std::string& remedy) {
  const bool has_main_cause = !causes.empty() && causes[0].seconds >= cost / 2;
  const JobRow* subject = has_main_cause ? causes[0].row : region_around(causes, summary);
  // A function may have no site, and then the call in which the ranks wait longest stands in.
  Sites sites;
  for (const JobRow* row : {subject, causes.empty() ? nullptr : causes[0].row,
                            summary.mpi_calls.empty() ? nullptr : summary.mpi_calls.data()}) {
    if (row != nullptr && sites.all().empty()) sites = row->sites;
  }
  return {imbalance_id,
          subject != nullptr ? subject->label : "(the whole job)",
          seen + (causes.empty() ? "" : before_causes + causes_text(causes, summary) + '.'),
          remedy,
          cost,
          0,
          summary.site_names.rows(sites)};
}

/// One rank has more to do all along, and the others wait for it.
std::optional<Finding> lasting_imbalance(const Summary& summary) {
  const Spread& work = summary.seconds_outside_mpi;
  const Spread& mpi = summary.budget.of(BudgetRow::mpi);
  const double cost = std::min(excess_of(work), mpi.mean() - mpi.min);
  if (!is_large(cost, summary, least_job_seconds)) return std::nullopt;
  const auto excess = [&](const JobRow& row) {
    // In a large job many ranks may be alike, and chance picks the slowest of each row.
    const bool may_be_same_rank =
        row.rank_seconds.slowest == work.slowest || summary.rank_count() > 8;
    return may_be_same_rank ? excess_of(row.rank_seconds) : 0;
  };
  const Spread& blocked = summary.budget.of(BudgetRow::blocked);
  const bool is_blocked = blocked.slowest == work.slowest && excess_of(blocked) >= cost / 2;
  return job_finding(summary, cost, causes_of(summary, cost, excess),
                     "Rank " + std::to_string(work.slowest) + " spends " + seconds_text(work.max) +
                         " outside MPI" +
                         (is_blocked ? ", " + seconds_text(blocked.max) + " of it blocked," : "") +
                         " against a mean of " + seconds_text(work.mean()) +
                         ", and the others wait.",
                     " Beyond the mean are ",
                     is_blocked ? "See what that rank waits for. If it is output, share that among "
                                  "the ranks, or overlap it with the steps."
                                : "Even out the ranks' shares of that work, or see whether that "
                                  "rank shares its cores or its GPU.");
}

/// No rank leaves these before all have entered, and they move too little for their time to vary
/// with that. Other collectives may be long because their messages are.
bool only_synchronizes(const CallNode& node) {
  constexpr double most_values = 100;
  const double values = ratio(to_double(node.metrics[metric::reduced_values]),
                              static_cast<double>(node.timing.calls));
  return node.kind == Kind::mpi &&
         (node.label == "MPI_Barrier" || (node.label == "MPI_Allreduce" && values <= most_values));
}

/// What the calls took beyond their `fraction` percentile, leaving out a few stalls.
double seconds_above(const Durations& durations, double fraction) {
  const double floor = durations.percentile(fraction);
  const double ceiling = durations.percentile(0.95);
  double seconds = 0;
  for (const Durations::Bucket bucket : durations.buckets()) {
    const double each = std::min(Durations::seconds_of(bucket.index), ceiling);
    seconds += std::max(0.0, each - floor) * static_cast<double>(bucket.calls);
  }
  return seconds;
}

/// The ranks' totals are even, but in each step another is late. The last to enter a collective
/// does not wait, so its shortest calls show what it costs, and the rest is waiting.
std::optional<Finding> moving_imbalance(const Summary& summary) {
  const double last_to_enter = 0.5 / static_cast<double>(summary.rank_count());
  std::map<std::string, double> waits;
  double cost = 0;
  for (const CallNode& node : summary.tree) {
    if (!only_synchronizes(node) || summary.per_rank(node.timing.calls) < least_collective_calls)
      continue;
    const double seconds = summary.per_rank(seconds_above(node.timing.durations, last_to_enter));
    waits[node.label] += seconds;
    cost += seconds;
  }
  if (!is_large(cost, summary, least_job_seconds)) return std::nullopt;
  const auto& [function, longest] = *std::max_element(
      waits.begin(), waits.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  const std::vector<Cause> causes = causes_of(summary, cost, [&](const JobRow& row) {
    return summary.per_rank(seconds_above(row.timing.durations, 0.1));
  });
  return job_finding(summary, cost, causes,
                     "The average rank waits " + seconds_text(cost) +
                         " for the last one to reach a collective, mostly " + function +
                         ", and that is not always the same rank.",
                     " These vary from call to call: ",
                     "Even out the ranks' work within each step, or synchronize less often.");
}

}  // namespace

std::vector<Finding> find_imbalance(const Summary& summary) {
  // The ranks of a run that was cut short can cover different spans of it.
  if (summary.mixes_runs || !summary.complete || !summary.has_spreads()) return {};
  std::vector<Finding> findings;
  double largest = 0;
  for (const JobRow& kernel : summary.kernels) {
    if (std::optional<Finding> finding = kernel_imbalance(kernel, summary)) {
      largest = std::max(largest, finding->seconds);
      findings.push_back(std::move(*finding));
    }
  }
  if (summary.rank_count() < 2 || summary.accounting.with_mpi < summary.rank_count())
    return findings;
  std::optional<Finding> job = lasting_imbalance(summary);
  // Waits for one slow rank count in both.
  if (std::optional<Finding> moving = moving_imbalance(summary);
      moving && moving->seconds > 2 * excess_of(summary.seconds_outside_mpi))
    job = std::move(moving);
  if (!job || largest >= share_told_already * job->seconds) return findings;
  const auto has_same_subject = [&](const Finding& finding) {
    return finding.subject == job->subject;
  };
  findings.erase(std::remove_if(findings.begin(), findings.end(), has_same_subject),
                 findings.end());
  findings.push_back(std::move(*job));
  return findings;
}

}  // namespace kp
