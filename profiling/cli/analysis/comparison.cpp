#include "cli/analysis/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/noise.hpp"
#include "cli/analysis/totals.hpp"

namespace kp {
namespace {

constexpr double least_gated_share = 0.02;

/// Kokkos 3.4 fences, but tells no tool.
bool hides_fences(const Summary& run) {
  const auto version = run.metadata.find("Kokkos Version");
  return version != run.metadata.end() && starts_with(version->second, "3.4.");
}

bool both_have_process_peak(const Summary& before, const Summary& after) {
  return before.process_peak_bytes > 0 && after.process_peak_bytes > 0;
}

Verdict direction_of(const Change& change) {
  return change.after > change.before ? Verdict::more : Verdict::less;
}

bool grew_beyond(const Change& change, std::optional<double> gate) {
  constexpr double rounding = 1e-9;  // Growth by exactly the gate passes.
  return gate && change.after > change.before * (1 + *gate + rounding);
}

/// For what is counted, and so has no noise.
Change exact_change(std::string name, Unit unit, double before, double after,
                    std::optional<double> gate) {
  Change change{std::move(name), unit, before, after};
  if (after != before) change.verdict = direction_of(change);
  change.fails = grew_beyond(change, gate);
  return change;
}

class Comparer {
 public:
  Comparer(const Summary& before, const Summary& after, const Gates& gates)
      : before_(before), after_(after), gates_(gates) {}

  Change run() const {
    Change change{"Run time", Unit::seconds, before_.seconds, after_.seconds};
    if (!noise_.explains_run()) change.verdict = direction_of(change);
    change.fails = change.verdict == Verdict::more && grew_beyond(change, gates_.time);
    return change;
  }

  std::vector<SpanChange> spans() const {
    std::map<std::pair<std::string_view, Kind>, std::pair<const SpanRow*, const SpanRow*>> pairs;
    for (const auto rows : {&Summary::kernels, &Summary::regions}) {
      for (const SpanRow& row : before_.*rows) pairs[{row.name, row.kind}].first = &row;
      for (const SpanRow& row : after_.*rows) pairs[{row.name, row.kind}].second = &row;
    }
    std::vector<SpanChange> changes;
    changes.reserve(pairs.size());
    for (const auto& [key, rows] : pairs) changes.push_back(span(rows.first, rows.second));
    std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
      return std::abs(a.after - a.before) > std::abs(b.after - b.before);
    });
    return changes;
  }

  std::vector<Change> memory() const {
    std::map<std::string, std::pair<double, double>> peaks;
    for (const MemoryRow& row : before_.memory) {
      peaks[row.space.name].first = static_cast<double>(row.space.peak_bytes);
    }
    for (const MemoryRow& row : after_.memory) {
      peaks[row.space.name].second = static_cast<double>(row.space.peak_bytes);
    }
    std::vector<Change> changes;
    changes.reserve(peaks.size() + 2);
    for (const auto& [space, peak] : peaks) {
      changes.push_back(
          exact_change("Peak in " + space, Unit::bytes, peak.first, peak.second, gates_.memory));
    }
    if (both_have_process_peak(before_, after_)) changes.push_back(process_peak());
    if (!before_.complete || !after_.complete) return changes;  // Live Views are no leaks.
    changes.push_back(total("Never freed", Unit::bytes, gates_.memory,
                            [](const Totals& all) { return all.leaked_bytes; }));
    return changes;
  }

  Change launches() const {
    return count("Kernel launches", [](const Totals& all) { return all.launches; });
  }

  std::vector<Change> traffic() const {
    std::vector<Change> changes{
        launches(), count("Allocations", [](const Totals& all) { return all.allocations; }),
        count("Copies and fills",
              [](const Totals& all) { return all.copies.calls + all.fills.calls; }),
        total("Bytes copied or filled", Unit::bytes, gates_.counts,
              [](const Totals& all) { return all.copied_or_filled_bytes(); })};
    if (hides_fences(before_) || hides_fences(after_)) return changes;
    changes.push_back(count("Application's fences",
                            [](const Totals& all) { return all.application_fences.calls; }));
    changes.push_back(
        count("Kokkos's fences", [](const Totals& all) { return all.kokkos_fences.calls; }));
    return changes;
  }

 private:
  using Part = std::uint64_t (*)(const Totals&);

  Change process_peak() const {
    Change change{"Peak of the process (resident)", Unit::bytes,
                  static_cast<double>(before_.process_peak_bytes),
                  static_cast<double>(after_.process_peak_bytes)};
    if (is_process_peak_noise(change.before, change.after, gates_.process_memory)) return change;
    change.verdict = direction_of(change);
    change.fails = grew_beyond(change, gates_.process_memory);
    return change;
  }

  Change total(const char* name, Unit unit, std::optional<double> gate, Part part) const {
    return exact_change(name, unit, before_.per_rank(part(totals_before_)),
                        after_.per_rank(part(totals_after_)), gate);
  }

  Change count(const char* name, Part part) const {
    return total(name, Unit::count, gates_.counts, part);
  }

  SpanChange span(const SpanRow* before, const SpanRow* after) const {
    const SpanRow& either = before != nullptr ? *before : *after;
    SpanChange change{{either.name, Unit::seconds}, either.kind};
    if (before != nullptr) {
      change.before = before->rank_seconds.mean;
      change.calls_before = before_.per_rank(before->timing.calls);
    }
    if (after != nullptr) {
      change.after = after->rank_seconds.mean;
      change.calls_after = after_.per_rank(after->timing.calls);
    }
    if (before == nullptr || after == nullptr) {
      change.verdict = before == nullptr ? Verdict::added : Verdict::gone;
      return change;
    }
    if (noise_.explains(*before, *after)) return change;
    change.verdict = direction_of(change);
    change.fails = is_kernel(change.kind) && change.verdict == Verdict::more &&
                   change.after >= least_gated_share * after_.run_seconds.mean &&
                   grew_beyond(change, gates_.time);
    return change;
  }

  const Summary& before_;
  const Summary& after_;
  Gates gates_;
  NoiseRule noise_{before_, after_, gates_.time};
  Totals totals_before_{before_};
  Totals totals_after_{after_};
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
  if (before.detailed != after.detailed) {
    warnings.emplace_back("Timer files hold no memory, copies or fences: these are not compared.");
  }
  if (hides_fences(before) != hides_fences(after)) {
    warnings.emplace_back("Kokkos 3.4 reports no fences: these are not compared.");
  }
  for (const std::string& warning : before.warnings) warnings.push_back("Old run: " + warning);
  for (const std::string& warning : after.warnings) warnings.push_back("New run: " + warning);
  return warnings;
}

}  // namespace

std::vector<Change> Comparison::failures() const {
  std::vector<Change> failed;
  const auto take = [&](const Change& change) {
    if (change.fails) failed.push_back(change);
  };
  take(run);
  std::for_each(spans.begin(), spans.end(), take);
  std::for_each(memory.begin(), memory.end(), take);
  std::for_each(traffic.begin(), traffic.end(), take);
  return failed;
}

Comparison compare(const Summary& before, const Summary& after, const Gates& gates) {
  const bool detailed = before.detailed && after.detailed;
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
          detailed ? comparer.memory() : std::vector<Change>{},
          detailed ? comparer.traffic() : std::vector{comparer.launches()},
          gates.any(),
          caveats(before, after),
          {&before, &after}};
}

}  // namespace kp
