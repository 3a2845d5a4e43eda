#include "cli/analysis/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <stdexcept>
#include <tuple>

#include "cli/analysis/comparison_warnings.hpp"
#include "cli/analysis/run_quantities.hpp"
#include "cli/analysis/time_noise.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

// What counts as noise. docs/comparing.md gives the rule.
constexpr double least_relative_change = 0.05;
constexpr double least_change_of_fastest_call = 0.1;  // A processor's clock rate varies too.
constexpr double least_span_change_seconds = 1e-3;
constexpr double least_span_change_share = 0.001;

double difference_of(const Change& change) { return std::abs(change.after - change.before); }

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

std::vector<MetricChanges> metric_changes(const Summary& before, const Summary& after) {
  // An id that has another unit in the other run, or merges otherwise, is another metric.
  using Sides = std::array<std::optional<MetricRow>, 2>;
  std::map<std::tuple<std::string, std::string, Merge>, Sides> pairs;
  for (const MetricRow& row : before.metrics.custom_rows())
    pairs[{row.id, row.unit, row.merge}][0] = row;
  for (const MetricRow& row : after.metrics.custom_rows())
    pairs[{row.id, row.unit, row.merge}][1] = row;
  if (pairs.empty()) return {};

  std::map<std::pair<std::string, Kind>, std::array<MetricValues, 2>> rows;
  for (const auto& [key, values] : before.metrics_by_row()) rows[key][0] = values;
  for (const auto& [key, values] : after.metrics_by_row()) rows[key][1] = values;
  std::vector<MetricChanges> tables;
  for (const auto& entry : pairs) {
    const Sides& sides = entry.second;
    MetricChanges& table = tables.emplace_back(MetricChanges{sides[sides[1] ? 1 : 0].value(), {}});
    const auto add = [&](const std::string& name, Kind kind,
                         const std::array<MetricValues, 2>& values) {
      Change change =
          judged({name, unit_of(table.metric), metric_per_rank(before, sides[0], values[0]),
                  metric_per_rank(after, sides[1], values[1])},
                 std::nullopt);
      change.kind = kind;
      if (!sides[0] || !sides[1]) change.verdict = sides[1] ? Verdict::added : Verdict::gone;
      if (change.before > 0 || change.after > 0) table.rows.push_back(change);
    };
    add("Whole " + before.whole(), Kind::single, {before.metric_totals, after.metric_totals});
    for (const auto& [row, values] : rows) add(row.first, row.second, values);
    if (table.rows.empty()) continue;
    std::stable_sort(
        table.rows.begin() + 1, table.rows.end(),
        [](const Change& a, const Change& b) { return difference_of(a) > difference_of(b); });
  }
  return tables;
}

/// Sets the values of both sides, each of which is the lowest of its repeats.
void set_values(Change& change, const TimeSamples& before, const TimeSamples& after) {
  const auto set = [](const TimeSamples& samples, std::vector<double>& values) {
    for (const TimeSample& sample : samples) values.push_back(sample.seconds);
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values.front();
  };
  change.before = set(before, change.repeats_before);
  change.after = set(after, change.repeats_after);
}

double untimed_calls_of(const JobRow& row) { return row.metrics.number(metric::untimed_calls); }

/// A repeat whose bursts missed the kernel would pass for the fastest.
TimeSamples best_timed(TimeSamples samples) {
  const auto is_lacking = [](const TimeSample& sample) {
    return sample.row->kind != Kind::region && lacks_timed_calls(*sample.row);
  };
  if (!std::all_of(samples.begin(), samples.end(), is_lacking))
    samples.erase(std::remove_if(samples.begin(), samples.end(), is_lacking), samples.end());
  return samples;
}

/// For a time with several repeats on each side.
Change judged_by_repeats(Change change, const TimeSamples& before, const TimeSamples& after,
                         double least_seconds, std::optional<double> gate) {
  const LeastGrowth of_total{std::min(least_relative_change, gate.value_or(1)), least_seconds};
  const LeastGrowth of_call{std::min(least_change_of_fastest_call, gate.value_or(1)),
                            least_seconds};
  const LeastGrowth of_gate{gate.value_or(least_change_of_fastest_call), least_seconds};
  change.fastest_calls = fastest_calls(before, after);
  change.times_on_core = times_on_core(before, after);
  if (has_longer_total(after, before, of_total)) {
    change.verdict = Verdict::more;
  } else if (has_longer_total(before, after, of_total)) {
    change.verdict = Verdict::less;
  } else if (const bool is_slower = has_longer_calls(after, before, of_call);
             is_slower || has_shorter_calls(after, before, of_call)) {
    change.verdict = is_slower ? Verdict::more : Verdict::less;
    change.is_by_fastest_call = true;
  }
  if (gate && change.verdict == Verdict::more) {
    const bool total_fails = has_longer_total(after, before, of_gate);
    change.fails = total_fails || has_longer_calls(after, before, of_gate);
    if (change.fails) change.is_by_fastest_call = !total_fails;
  }
  const bool is_settled =
      change.fails || change.verdict == Verdict::less || (!gate && change.verdict == Verdict::more);
  change.is_undecided = !is_settled && may_hide_growth(before, after, of_gate);
  return change;
}

/// A profile has the waits for a core of one thread, which say little if OpenMP's workers or a GPU
/// go on meanwhile.
bool sees_all_waits(const Summary& run) {
  return run.timing == TimingMethod::host && run.hardware.threads == 1 &&
         run.accounting.with_blocked >= run.rank_count();
}

/// Whether the machine can have stalled the run for `seconds`.
bool may_have_stalled(const Summary& run, double seconds) {
  return !sees_all_waits(run) || run.is_cut() ||
         run.per_rank(run.accounting.core_wait_seconds) > seconds / 2;
}

/// Whether the nodes of every repeat hold all its waits for a core. A profile that lacks the metric
/// looks like one that never waited, so the run's total of waits must agree.
bool have_waits_by_node(const Repeats& before, const Repeats& after) {
  constexpr double rounding = 0.999;
  bool has_metric = false;
  for (const Repeats* side : {&before, &after}) {
    for (const Summary& run : side->runs()) {
      const double in_nodes = run.metric_totals.number(metric::core_wait_seconds);
      // A region's total of waits is only an estimate.
      const bool has_all =
          (run.is_cut() && run.rank_count() == 1 && in_nodes > 0) ||
          (!run.is_cut() && in_nodes >= rounding * run.accounting.core_wait_seconds);
      if (!sees_all_waits(run) || !has_all) return false;
      has_metric = has_metric || in_nodes > 0;
    }
  }
  return has_metric;
}

class Comparer {
 public:
  Comparer(const Repeats& before, const Repeats& after)
      : sides_{&before, &after}, has_waits_by_node_(have_waits_by_node(before, after)) {}

  std::vector<Change> overall(const Gates& gates) const {
    std::vector<Change> changes;
    for (const RunQuantity& quantity : run_quantities(fastest(0), fastest(1), gates)) {
      if (std::optional<Change> change = change_of(quantity)) changes.push_back(std::move(*change));
    }
    return changes;
  }

  std::vector<Change> spans(std::optional<double> gate) const {
    std::map<std::pair<std::string_view, Kind>, BothSides> samples;
    for (const std::size_t side : {0U, 1U}) {
      for (const Summary& run : sides_[side]->runs()) {
        for (const auto* rows : {&run.kernels, &run.regions}) {
          for (const JobRow& row : *rows)
            samples[{row.label, row.kind}][side].push_back(
                sample_of(run, row.rank_seconds.mean(), &row));
        }
      }
    }
    std::vector<Change> changes;
    changes.reserve(samples.size());
    for (const auto& [key, both] : samples)
      changes.push_back(span(best_timed(both[0]), best_timed(both[1]), gate));
    sort_largest_first(changes, difference_of);
    return changes;
  }

 private:
  using BothSides = std::array<TimeSamples, 2>;

  const Summary& fastest(std::size_t side) const { return sides_[side]->fastest(); }
  bool has_repeats() const { return sides_[0]->runs().size() > 1 && sides_[1]->runs().size() > 1; }

  /// `row` is null for the run.
  TimeSample sample_of(const Summary& run, double seconds, const JobRow* row) const {
    const bool is_of_kernel = row != nullptr && row->kind != Kind::region;
    // Outside its kernels, a rank also spins in MPI while another rank waits for a core.
    if (!has_waits_by_node_ || (!is_of_kernel && run.rank_count() > 1))
      return {seconds, is_of_kernel && run.is_device_timed() ? 0 : core_wait_share(run), row};
    const MetricValues& metrics = row != nullptr ? row->metrics : run.metric_totals;
    const double waited = run.per_rank(metrics.number(metric::core_wait_seconds));
    return {seconds, std::min(1.0, ratio(waited, seconds)), row, true};
  }

  /// Nothing if a run lacks the quantity.
  std::optional<Change> change_of(const RunQuantity& quantity) const {
    BothSides samples;
    for (const std::size_t side : {0U, 1U}) {
      for (const Summary& run : sides_[side]->runs()) {
        const std::optional<double> value = quantity.value_in(run);
        if (!value) return std::nullopt;
        samples[side].push_back(sample_of(run, *value, nullptr));
      }
    }
    Change change{quantity.name, quantity.unit};
    change.id = quantity.id;
    change.topic = quantity.topic;
    set_values(change, samples[0], samples[1]);
    if (quantity.noise == Noise::of_time && has_repeats())
      return judged_by_repeats(change, samples[0], samples[1], quantity.least_change,
                               quantity.gate);
    const bool repeats_overlap = change.repeats_before.back() >= change.after &&
                                 change.repeats_after.back() >= change.before;
    if (repeats_overlap) return change;
    return quantity.noise == Noise::none
               ? judged(change, quantity.gate)
               : judged_above_noise(change, quantity.least_change, quantity.gate);
  }

  Change span(const TimeSamples& before, const TimeSamples& after,
              std::optional<double> gate) const {
    const auto fastest_row = [](const TimeSamples& samples) {
      const auto row = std::min_element(
          samples.begin(), samples.end(),
          [](const TimeSample& a, const TimeSample& b) { return a.seconds < b.seconds; });
      return row == samples.end() ? nullptr : row->row;
    };
    const JobRow* old_row = fastest_row(before);
    const JobRow* new_row = fastest_row(after);
    const JobRow& either = old_row != nullptr ? *old_row : *new_row;
    Change change{either.label, Unit::seconds};
    change.kind = either.kind;
    set_values(change, before, after);
    if (old_row != nullptr) change.calls_before = fastest(0).per_rank(old_row->timing.calls);
    if (new_row != nullptr) change.calls_after = fastest(1).per_rank(new_row->timing.calls);
    if (old_row == nullptr || new_row == nullptr) {
      change.verdict = old_row == nullptr ? Verdict::added : Verdict::gone;
      return change;
    }
    const double new_run_seconds = fastest(1).run_seconds.mean();
    const double run_seconds = std::min(fastest(0).run_seconds.mean(), new_run_seconds);
    const double noise = std::max(least_span_change_seconds, least_span_change_share * run_seconds);
    change = has_repeats() ? judged_by_repeats(change, before, after, noise, gate)
                           : judged_by_one_run(change, *old_row, *new_row, noise, gate);
    if (change.kind != Kind::region &&
        (fastest(0).has_gpu_estimates() || fastest(1).has_gpu_estimates()))
      allow_for_estimates(change, *old_row, *new_row);
    const double likely_seconds =
        untimed_calls_of(*new_row) > 0 ? std::max(change.before, change.after) : change.after;
    if (!is_kernel(change.kind) || likely_seconds < least_gated_share * new_run_seconds)
      change.fails = change.is_undecided = false;
    return change;
  }

  /// Calls that no burst has timed may have taken any time, so their side's figure is too low.
  void allow_for_estimates(Change& change, const JobRow& before, const JobRow& after) const {
    change.margins = {fastest(0).per_rank(before.metrics.number(metric::gpu_margin_seconds)),
                      fastest(1).per_rank(after.metrics.number(metric::gpu_margin_seconds))};
    const double old_untimed = fastest(0).per_rank(untimed_calls_of(before));
    const double new_untimed = fastest(1).per_rank(untimed_calls_of(after));
    change.untimed_calls = {old_untimed, new_untimed};
    const bool lower_side_lacks_calls =
        change.after > change.before ? old_untimed > new_untimed : new_untimed > old_untimed;
    change.is_undecided = !change.fails && (change.is_undecided || new_untimed > old_untimed);
    if (!lower_side_lacks_calls &&
        difference_of(change) > std::hypot(change.margins->first, change.margins->second))
      return;
    change.is_undecided = change.is_undecided || change.verdict == Verdict::more;
    change.verdict = Verdict::same;
    change.fails = change.is_by_fastest_call = false;
  }

  Change judged_by_one_run(Change change, const JobRow& before, const JobRow& after, double noise,
                           std::optional<double> gate) const {
    Change if_no_stall = judged_above_noise(change, noise, gate);
    const Summary& slower_run = fastest(change.after > change.before ? 1 : 0);
    if (!is_one_stall(before, after) || !may_have_stalled(slower_run, difference_of(change)))
      return if_no_stall;
    change.is_undecided = gate ? if_no_stall.fails : if_no_stall.verdict == Verdict::more;
    return change;
  }

  std::array<const Repeats*, 2> sides_;
  bool has_waits_by_node_;
};

void check_gates_apply(const Summary& before, const Summary& after, const Gates& gates) {
  const bool detailed = before.detailed && after.detailed;
  if ((gates.memory || gates.process_memory) && before.is_cut())
    throw std::runtime_error(
        "a gate on memory needs the whole run, and cannot go with --focus, --from or --to");
  if (gates.counts && before.window)
    throw std::runtime_error(
        "a gate on counts cannot go with --from or --to, since what falls into a window depends on "
        "the speed. Pick a region with --focus");
  if ((gates.memory || gates.process_memory) && !detailed) {
    throw std::runtime_error(
        "a gate on memory needs profiles on both sides: timer files hold none");
  }
  if (gates.process_memory && (before.process_peak_bytes() == 0 || after.process_peak_bytes() == 0))
    throw std::runtime_error("a gate on the process's peak needs profiles that recorded it");
}

void check_whole(const Repeats& repeats, const std::string& side) {
  const std::string rule = "a gate needs two whole runs, and the " + side + " one";
  if (const auto reason = repeats.fastest().why_not_whole())
    throw std::runtime_error(rule + ' ' + std::string(*reason));
  if (repeats.left_out().empty()) return;
  const LeftOutRepeat& repeat = repeats.left_out().front();
  throw std::runtime_error(rule + "'s " + repeat.name + ' ' + repeat.reason);
}

}  // namespace

Unit unit_of(const Metric& metric) {
  if (metric.unit == "seconds") return Unit::seconds;
  return metric.unit == "bytes" ? Unit::bytes : Unit::other;
}

std::vector<Change> Comparison::failures() const {
  std::vector<Change> failed;
  const auto fails = std::mem_fn(&Change::fails);
  const auto after_run = std::find_if(overall.begin(), overall.end(), [](const Change& change) {
    return change.topic != Topic::run;
  });
  std::copy_if(overall.begin(), after_run, std::back_inserter(failed), fails);
  std::copy_if(spans.begin(), spans.end(), std::back_inserter(failed), fails);
  std::copy_if(after_run, overall.end(), std::back_inserter(failed), fails);
  return failed;
}

Comparison compare(const Repeats& before, const Repeats& after, const Gates& gates) {
  const Summary& old_run = before.fastest();
  const Summary& new_run = after.fastest();
  check_gates_apply(old_run, new_run, gates);
  if (gates.any()) {
    check_whole(before, "old");
    check_whole(after, "new");
    if (const auto& later = after.later_run(); later && after.runs().size() > 1)
      throw std::runtime_error(
          "the new side was recorded again, into " + *later +
          ", so a gate would judge the earlier runs. Record into empty folders");
  }
  const Comparer comparer(before, after);
  Comparison comparison{comparer.overall(gates),
                        comparer.spans(gates.time),
                        metric_changes(old_run, new_run),
                        launch_changes(old_run, new_run),
                        {&old_run, &new_run},
                        before.runs().size(),
                        after.runs().size(),
                        gates.any(),
                        comparison_warnings(before, after)};
  comparison.notes = comparison_notes(comparison, before, after);
  return comparison;
}

}  // namespace kp
