#include <array>

#include "cli/reports/json_text.hpp"
#include "cli/reports/reports.hpp"

namespace kp {
namespace diff_json {
namespace {

/// Changes only if a key loses its meaning. New keys do not change it.
constexpr int version = 1;

template <class Enum, std::size_t count>
const char* name_in(const std::array<const char*, count>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

JsonValue sides(const Change& change, const JsonValue& before, const JsonValue& after) {
  return {{"old", change.verdict == Verdict::added ? JsonValue() : before},
          {"new", change.verdict == Verdict::gone ? JsonValue() : after}};
}

JsonValue with_values(JsonValue item, const Change& change) {
  constexpr std::array verdicts{"same", "more", "less", "added", "gone"};
  item.update(sides(change, change.before, change.after));
  item["verdict"] = name_in(verdicts, change.verdict);
  return item;
}

JsonValue with_judgement(JsonValue head, const Change& change) {
  JsonValue item = with_values(std::move(head), change);
  item["fails"] = change.fails;
  item["undecided"] = change.is_undecided;
  item["repeats"] = {{"old", change.repeats_before}, {"new", change.repeats_after}};
  if (const auto& times = change.times_on_core)
    item["on_core"] = sides(change, times->first, times->second);
  return item;
}

JsonValue overall_item(const Change& change) {
  constexpr std::array topics{"run", "balance", "memory", "counts", "energy"};
  constexpr std::array units{"seconds", "bytes", "count", "other", "joules", "watts"};
  return with_judgement({{"id", change.id},
                         {"name", change.name},
                         {"topic", name_in(topics, change.topic)},
                         {"unit", name_in(units, change.unit)}},
                        change);
}

JsonValue span_item(const Change& span) {
  JsonValue item = with_judgement({{"name", span.name}, {"kind", kind_name(span.kind)}}, span);
  item["calls"] = sides(span, span.calls_before, span.calls_after);
  item["fastest_call"] = span.fastest_calls
                             ? sides(span, span.fastest_calls->first, span.fastest_calls->second)
                             : JsonValue();
  if (span.margins) {
    item["margin"] = sides(span, span.margins->first, span.margins->second);
    item["untimed_calls"] = sides(span, span.untimed_calls.first, span.untimed_calls.second);
  }
  item["judged_by"] = span.is_by_fastest_call ? "fastest_call" : "total";
  return item;
}

JsonValue metric_changes_item(const MetricChanges& changes) {
  JsonValue item = metric_item(changes.metric);
  item["rows"] = array_of(changes.rows, [&](const Change& row) {
    const bool is_whole = &row == changes.rows.data();
    return with_values({{"name", row.name}, {"kind", is_whole ? "run" : kind_name(row.kind)}}, row);
  });
  return item;
}

JsonValue launch_item(const LaunchChange& change) {
  return {{"kernel", change.kernel},
          {"what", change.fact},
          {"old", change.before},
          {"new", change.after}};
}

}  // namespace
}  // namespace diff_json

std::string to_diff_json(const Comparison& comparison) {
  using namespace diff_json;
  return json_text(
      {{"version", diff_json::version},
       {"passed", comparison.is_gated ? JsonValue(comparison.failures().empty()) : JsonValue()},
       {"repeats", {{"old", comparison.old_repeats}, {"new", comparison.new_repeats}}},
       {"warnings", comparison.warnings},
       {"notes", comparison.notes},
       {"overall", array_of(comparison.overall, overall_item)},
       {"spans", array_of(comparison.spans, span_item)},
       {"metrics", array_of(comparison.metrics, metric_changes_item)},
       {"launches", array_of(comparison.launches, launch_item)}});
}

}  // namespace kp
