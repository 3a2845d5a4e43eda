#include "cli/analysis/findings/findings.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

/// A rank that waits for the others anyway gains nothing, and the rank that they wait for gains it
/// for all.
void doubt_if_ranks_are_uneven(Finding& finding, const Summary& summary) {
  const Spread& mpi = summary.budget.of(BudgetRow::mpi);
  if (finding.seconds > 0 && summary.has_budget_spreads && summary.has_spreads() &&
      mpi.max - mpi.min > finding.seconds)
    finding.remedy += " The ranks are uneven, so the job gains only what its slowest rank does.";
}

}  // namespace

bool Adviser::matters(double seconds, double least_share, double least_seconds) const {
  const double run = summary.run_seconds.mean() - summary.per_rank(summary.own_seconds);
  return seconds >= least_seconds && seconds >= least_share * run;
}

// A profile that has the hardware has the idle time after waits too.
bool Adviser::knows_gpu_idle() const {
  return summary.is_device_timed() && summary.hardware.cores > 0 && !summary.window &&
         summary.metric_totals.number(metric::gpu_idle_seconds) > 0;
}

Saving Adviser::saving_without(const Waits& waits) const {
  // From the end of a GPU's work until a host that waited for it has launched the next.
  constexpr double longest_gap_seconds = 25e-6;
  const double host = summary.per_rank(waits.host_seconds);
  if (summary.timing == TimingMethod::host) return {host};
  if (!knows_gpu_idle())
    return {std::min(host, summary.per_rank(waits.calls) * longest_gap_seconds), true};
  // In a light run, the GPU may have been busy for some of the time that passes for idle.
  const double unsure_share = ratio(summary.devices.busy_margin_seconds,
                                    summary.metric_totals.number(metric::gpu_idle_seconds));
  return {std::min(host, summary.per_rank(waits.gpu_seconds) * std::max(0.0, 1 - unsure_share))};
}

void Adviser::add(std::string_view id, const std::string& subject, const Sites& sites,
                  const std::string& evidence, const std::string& remedy, Saving saving) {
  findings.push_back({std::string(id), subject, evidence + '.', remedy, saving.seconds, 0,
                      summary.site_names.rows(sites), saving.is_upper_bound});
}

void Adviser::add_for_all_ranks(std::string_view id, const std::string& subject, const Sites& sites,
                                std::string evidence, const std::string& remedy, Saving saving) {
  if (summary.rank_count() > 1)
    evidence += " (all " + counted(summary.rank_count(), "rank") + " together)";
  add(id, subject, sites, evidence, remedy, saving);
}

void Adviser::doubt_if_cores_were_shared(Finding& finding) const {
  const double waited = summary.per_rank(summary.accounting.core_wait_seconds);
  if (waited < finding.seconds / 2) return;
  finding.is_upper_bound = true;
  finding.remedy = "The run waited " + seconds_text(waited) +
                   " for a core, which may be the cause: "
                   "give each rank cores of its own, and measure again.";
}

std::vector<Finding> find_findings(const Summary& summary) {
  Adviser adviser(summary);
  check_views(adviser);
  check_waits(adviser);
  if (summary.timing != TimingMethod::launch) {
    check_kernels(adviser);
    check_threads(adviser);
    check_host_code(adviser);
    for (Finding& finding : adviser.findings) doubt_if_ranks_are_uneven(finding, summary);
    for (const auto find : {find_imbalance, find_slowdowns}) {
      for (Finding& finding : find(summary))
        adviser.doubt_if_cores_were_shared(adviser.findings.emplace_back(std::move(finding)));
    }
  }
  check_labels(adviser);
  for (Finding& finding : adviser.findings) {
    if (summary.has_gpu_estimates() && finding.seconds > 0)
      finding.remedy +=
          " GPU times are estimates here, so confirm the gain in a run without --light.";
  }
  sort_largest_first(adviser.findings,
                     [](const Finding& row) { return std::pair(row.seconds, row.bytes); });
  return std::move(adviser.findings);
}

IgnoredFindings::IgnoredFindings(std::string_view text) : id(text.substr(0, text.find(':'))) {
  if (id.size() < text.size()) subject = text.substr(id.size() + 1);
  if (std::find(finding_ids.begin(), finding_ids.end(), id) != finding_ids.end()) return;
  std::string ids;
  for (const std::string_view known : finding_ids)
    ids.append(ids.empty() ? "" : ", ").append(known);
  throw std::runtime_error("--ignore: no finding is called \"" + id + "\". There are " + ids);
}

bool IgnoredFindings::covers(const Finding& finding, const KernelNames& names) const {
  return finding.id == id &&
         (!subject || *subject == finding.subject || *subject == names.of(finding.subject));
}

}  // namespace kp
