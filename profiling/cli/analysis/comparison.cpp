#include "cli/analysis/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <stdexcept>
#include <tuple>

#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"
#include "cli/analysis/select.hpp"
#include "kokkos/metadata.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

constexpr double least_gated_share = 0.02;

// What counts as noise. docs/kp.md gives the rule.
constexpr double least_relative_change = 0.05;
constexpr double least_run_change_seconds = 10e-3;
constexpr double least_span_change_seconds = 1e-3;
constexpr double least_span_change_share = 0.001;
constexpr double least_change_of_long_calls = 0.1;
constexpr double least_standard_errors = 3;
/// Unlike the bytes in Views, a process's resident memory differs a little from run to run.
constexpr double least_process_peak_change = 2 << 20;  // A huge page.

/// The variance of a sum of calls like these.
double variance_of_total(const Durations& durations) {
  double calls = 0;
  double sum = 0;
  double squares = 0;
  for (const Durations::Bucket& bucket : durations.buckets()) {
    const auto weight = static_cast<double>(bucket.calls);
    const double seconds = Durations::seconds_of(bucket.index);
    calls += weight;
    sum += weight * seconds;
    squares += weight * seconds * seconds;
  }
  return std::max(0.0, squares - sum * ratio(sum, calls));
}

/// Whether one stall on each rank explains the difference, while the other calls did not move.
bool is_scatter(const JobRow& before, const JobRow& after) {
  const auto per_rank = [](const JobRow& row, auto sum) {
    return static_cast<double>(sum) / static_cast<double>(row.rank_seconds.ranks);
  };
  const Durations& old_calls = before.timing.durations;
  const Durations& new_calls = after.timing.durations;
  const double calls = per_rank(after, after.timing.calls);
  if (per_rank(before, before.timing.calls) != calls || old_calls.empty() || new_calls.empty())
    return false;
  const double difference = after.rank_seconds.mean() - before.rank_seconds.mean();
  const auto growth_at = [&](double fraction) {
    const double old_call = old_calls.percentile(fraction);
    const double new_call = new_calls.percentile(fraction);
    return (difference > 0 ? ratio(new_call, old_call) : ratio(old_call, new_call)) - 1;
  };
  // Where one label has calls of many sizes, the few large ones can be nearly all of its time.
  const double second_longest = 1 - 1.5 / calls;
  if (growth_at(0.5) > least_relative_change ||
      growth_at(second_longest) > least_change_of_long_calls)
    return false;
  const double error = std::hypot(per_rank(before, std::sqrt(variance_of_total(old_calls))),
                                  per_rank(after, std::sqrt(variance_of_total(new_calls))));
  return std::abs(difference) < least_standard_errors * error;
}

double difference_of(const Change& change) { return std::abs(change.after - change.before); }

bool both_have_process_peak(const Summary& before, const Summary& after) {
  return before.process_peak_bytes() > 0 && after.process_peak_bytes() > 0;
}

/// With its verdict, for what is counted and so has no noise.
Change judged(Change change, std::optional<double> gate) {
  constexpr double rounding = 1e-9;  // Growth by exactly the gate passes.
  if (change.after != change.before)
    change.verdict = change.after > change.before ? Verdict::more : Verdict::less;
  change.fails = gate && change.after > change.before * (1 + *gate + rounding);
  return change;
}

/// For what is measured. A user who sets a tight `gate` knows the machine to be that quiet.
Change judged_above_noise(const Change& change, double absolute_noise, std::optional<double> gate) {
  const double relative_noise = std::min(least_relative_change, gate.value_or(1));
  const double noise = std::max(absolute_noise, relative_noise * change.before);
  return difference_of(change) <= noise ? change : judged(change, gate);
}

/// The average rank's sum, or the highest rank's maximum. 0 if the run lacks the metric.
double metric_per_rank(const Summary& run, const std::optional<MetricRow>& metric,
                       const MetricValues& values) {
  if (!metric) return 0;
  const double amount = to_double(rounded(values[metric->key]));
  return metric->merge == Merge::max ? amount : run.per_rank(amount);
}

class Comparer {
 public:
  Comparer(const Summary& before, const Summary& after, const Gates& gates)
      : before_(before), after_(after), gates_(gates) {}

  Change run() const {
    const std::string name = before_.is_cut() ? "Time in the " + before_.whole() : "Run time";
    return judged_above_noise(
        {name, Unit::seconds, before_.run_seconds.max, after_.run_seconds.max},
        least_run_change_seconds, gates_.time);
  }

  std::vector<Change> spans() const {
    std::map<std::pair<std::string_view, Kind>, std::pair<const JobRow*, const JobRow*>> pairs;
    for (const auto rows : {&Summary::kernels, &Summary::regions}) {
      for (const JobRow& row : before_.*rows) pairs[{row.label, row.kind}].first = &row;
      for (const JobRow& row : after_.*rows) pairs[{row.label, row.kind}].second = &row;
    }
    std::vector<Change> changes;
    changes.reserve(pairs.size());
    for (const auto& [key, rows] : pairs) changes.push_back(span(rows.first, rows.second));
    sort_largest_first(changes, difference_of);
    return changes;
  }

  std::vector<Change> memory() const {
    std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> peaks;
    for (const auto& [rank, space] : before_.memory) peaks[space.name].first = space.peak_bytes;
    for (const auto& [rank, space] : after_.memory) peaks[space.name].second = space.peak_bytes;
    const auto bytes = [](const std::string& name, std::uint64_t before, std::uint64_t after) {
      return Change{name, Unit::bytes, static_cast<double>(before), static_cast<double>(after)};
    };
    std::vector<Change> changes;
    changes.reserve(peaks.size() + 2);
    for (const auto& [space, peak] : peaks)
      changes.push_back(judged(bytes("Peak in " + space, peak.first, peak.second), gates_.memory));
    if (both_have_process_peak(before_, after_)) {
      const Change peak = bytes("Peak of the process (resident)", before_.process_peak_bytes(),
                                after_.process_peak_bytes());
      changes.push_back(judged_above_noise(peak, least_process_peak_change, gates_.process_memory));
    }
    if (!before_.complete || !after_.complete) return changes;  // Live Views are no leaks.
    changes.push_back(judged(mean("Never freed", old_.leaked_bytes, new_.leaked_bytes, Unit::bytes),
                             gates_.memory));
    return changes;
  }

  std::vector<Change> traffic() const {
    std::vector<Change> changes;
    const auto add = [&](auto... change) {
      changes.push_back(judged(mean(change...), gates_.counts));
    };
    add("Kernel launches", old_.launches, new_.launches);
    if (!before_.detailed || !after_.detailed) return changes;
    // A region has no Views.
    if (!before_.is_cut()) add("Allocations", old_.allocations, new_.allocations);
    add("Copies and fills", old_.copies.calls + old_.fills.calls,
        new_.copies.calls + new_.fills.calls);
    add("Bytes copied or filled", old_.copied_or_filled_bytes(), new_.copied_or_filled_bytes(),
        Unit::bytes);
    if (hides_fences(before_.run.metadata) || hides_fences(after_.run.metadata)) return changes;
    add("Application's fences", old_.application_fences.calls, new_.application_fences.calls);
    add("Kokkos's fences", old_.kokkos_fences.calls, new_.kokkos_fences.calls);
    return changes;
  }

  std::vector<MetricChanges> metrics() const {
    // An id that has another unit in the other run, or merges otherwise, is another metric.
    using Sides = std::array<std::optional<MetricRow>, 2>;
    std::map<std::tuple<std::string, std::string, Merge>, Sides> pairs;
    for (const MetricRow& row : before_.metrics.custom_rows())
      pairs[{row.id, row.unit, row.merge}][0] = row;
    for (const MetricRow& row : after_.metrics.custom_rows())
      pairs[{row.id, row.unit, row.merge}][1] = row;
    if (pairs.empty()) return {};

    std::map<std::pair<std::string, Kind>, std::array<MetricValues, 2>> rows;
    for (const auto& [key, values] : before_.metrics_by_row()) rows[key][0] = values;
    for (const auto& [key, values] : after_.metrics_by_row()) rows[key][1] = values;
    std::vector<MetricChanges> tables;
    for (const auto& entry : pairs) {
      const Sides& sides = entry.second;
      MetricChanges& table =
          tables.emplace_back(MetricChanges{sides[sides[1] ? 1 : 0].value(), {}});
      const auto add = [&](const std::string& name, Kind kind,
                           const std::array<MetricValues, 2>& values) {
        Change change =
            judged({name, unit_of(table.metric), metric_per_rank(before_, sides[0], values[0]),
                    metric_per_rank(after_, sides[1], values[1])},
                   std::nullopt);
        change.kind = kind;
        if (!sides[0] || !sides[1]) change.verdict = sides[1] ? Verdict::added : Verdict::gone;
        if (change.before > 0 || change.after > 0) table.rows.push_back(change);
      };
      add("Whole " + before_.whole(), Kind::single, {before_.metric_totals, after_.metric_totals});
      for (const auto& [row, values] : rows) add(row.first, row.second, values);
      if (table.rows.empty()) continue;
      std::stable_sort(
          table.rows.begin() + 1, table.rows.end(),
          [](const Change& a, const Change& b) { return difference_of(a) > difference_of(b); });
    }
    return tables;
  }

 private:
  Change mean(const char* name, std::uint64_t before, std::uint64_t after,
              Unit unit = Unit::count) const {
    return {name, unit, before_.per_rank(before), after_.per_rank(after)};
  }

  Change span(const JobRow* before, const JobRow* after) const {
    const JobRow& either = before != nullptr ? *before : *after;
    Change change{either.label, Unit::seconds};
    change.kind = either.kind;
    if (before != nullptr) {
      change.before = before->rank_seconds.mean();
      change.calls_before = before_.per_rank(before->timing.calls);
    }
    if (after != nullptr) {
      change.after = after->rank_seconds.mean();
      change.calls_after = after_.per_rank(after->timing.calls);
    }
    if (before == nullptr || after == nullptr) {
      change.verdict = before == nullptr ? Verdict::added : Verdict::gone;
      return change;
    }
    const double run_seconds = std::min(before_.run_seconds.mean(), after_.run_seconds.mean());
    const double noise = std::max(least_span_change_seconds, least_span_change_share * run_seconds);
    if (is_scatter(*before, *after)) return change;
    change = judged_above_noise(change, noise, gates_.time);
    if (!is_kernel(change.kind) || change.after < least_gated_share * after_.run_seconds.mean())
      change.fails = false;
    return change;
  }

  const Summary& before_;
  const Summary& after_;
  Gates gates_;
  Totals old_{before_};
  Totals new_{after_};
};

std::vector<std::string> caveats(const Summary& before, const Summary& after) {
  std::vector<std::string> warnings;
  if (before.rank_count() != after.rank_count()) {
    warnings.push_back("The old run has " + counted(before.rank_count(), "rank") + " and the new " +
                       counted(after.rank_count(), "rank") + ", so a rank's work may differ.");
  }
  if (before.timing != after.timing) {
    warnings.push_back("The timing methods differ: " + std::string(method_name(before.timing)) +
                       " in the old run, " + std::string(method_name(after.timing)) +
                       " in the new. Their times may not be comparable.");
  }
  const auto hardware_of = [](const Summary& run) {
    const std::string text = hardware_text(run.hardware);
    return text.empty() ? "1 thread" : text;
  };
  if (before.hardware.cores > 0 && after.hardware.cores > 0 &&
      hardware_of(before) != hardware_of(after))
    warnings.push_back("The old run had " + hardware_of(before) + ", and the new " +
                       hardware_of(after) + '.');
  if (before.detailed != after.detailed) {
    warnings.emplace_back("Timer files hold no memory, copies or fences: these are not compared.");
  }
  if (hides_fences(before.run.metadata) != hides_fences(after.run.metadata)) {
    warnings.emplace_back("Kokkos 3.4 reports no fences: these are not compared.");
  }
  std::vector<std::string> common;
  for (const std::string& note : selection_notes(before)) {
    if (std::count(after.warnings.begin(), after.warnings.end(), note) > 0) common.push_back(note);
  }
  warnings.insert(warnings.begin(), common.begin(), common.end());
  for (const auto& [side, run] : {std::pair{"Old run: ", &before}, {"New run: ", &after}}) {
    for (const std::string& warning : run->warnings) {
      if (std::count(common.begin(), common.end(), warning) == 0)
        warnings.push_back(side + warning);
    }
  }
  return warnings;
}

}  // namespace

Unit unit_of(const Metric& metric) {
  if (metric.unit == "seconds") return Unit::seconds;
  return metric.unit == "bytes" ? Unit::bytes : Unit::other;
}

std::vector<Change> Comparison::failures() const {
  std::vector<Change> failed;
  if (run.fails) failed.push_back(run);
  for (const auto* changes : {&spans, &memory, &traffic})
    std::copy_if(changes->begin(), changes->end(), std::back_inserter(failed),
                 std::mem_fn(&Change::fails));
  return failed;
}

Comparison compare(const Summary& before, const Summary& after, const Gates& gates) {
  const bool detailed = before.detailed && after.detailed;
  if ((gates.memory || gates.process_memory) && before.is_cut())
    throw std::runtime_error(
        "a gate on memory needs the whole run, and cannot go with --focus, --from or --to");
  if ((gates.memory || gates.process_memory) && !detailed) {
    throw std::runtime_error(
        "a gate on memory needs profiles on both sides: timer files hold none");
  }
  if (gates.process_memory && !both_have_process_peak(before, after))
    throw std::runtime_error("a gate on the process's peak needs profiles that recorded it");
  for (const auto& [side, run] : {std::pair{"old", &before}, {"new", &after}}) {
    const auto reason = run->why_not_whole();
    if (!gates.any() || !reason) continue;
    throw std::runtime_error(std::string("a gate needs two whole runs, and the ") + side + " one " +
                             std::string(*reason));
  }
  const Comparer comparer(before, after, gates);
  return {comparer.run(),
          comparer.spans(),
          detailed && !before.is_cut() ? comparer.memory() : std::vector<Change>{},
          comparer.traffic(),
          comparer.metrics(),
          gates.any(),
          caveats(before, after),
          {&before, &after},
          launch_changes(before, after)};
}

}  // namespace kp
