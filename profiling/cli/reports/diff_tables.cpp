#include "cli/reports/diff_tables.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/text/units.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

/// Totals that hold waits for a core could contradict the verdict, which leaves those out.
bool shows_times_on_core(const Change& change) {
  constexpr double least_wait_share = 0.01;
  if (!change.times_on_core || change.is_by_fastest_call) return false;
  const auto [before, after] = *change.times_on_core;
  return before < (1 - least_wait_share) * change.before ||
         after < (1 - least_wait_share) * change.after;
}

/// Returns false if no burst has timed the kernel, so that there is no estimate.
bool mark_estimate(std::string& cell, double seconds, double margin, double untimed_calls) {
  if (untimed_calls > 0 && seconds == 0) {
    cell = "not timed";
    return false;
  }
  if (margin > 0) cell += ' ' + error_text(margin, seconds);
  return true;
}

TableRow change_row(Change change) {
  const bool is_on_core = shows_times_on_core(change);
  if (is_on_core) std::tie(change.before, change.after) = *change.times_on_core;
  if (change.is_by_fastest_call) std::tie(change.before, change.after) = *change.fastest_calls;
  const auto amount = [&](double value) { return amount_text(value, change.unit); };
  TableRow row{change.name,
               {change.verdict == Verdict::added ? "-" : amount(change.before),
                change.verdict == Verdict::gone ? "-" : amount(change.after), "", ""}};
  if (change.kind == Kind::region) row.indent = "region ";
  if (change.is_by_fastest_call) row.indent.insert(0, "fastest call of ");
  if (is_on_core) row.indent.insert(0, "on a core: ");
  if (change.margins && !change.is_by_fastest_call) {
    const bool has_old = mark_estimate(row.cells[0], change.before, change.margins->first,
                                       change.untimed_calls.first);
    const bool has_new = mark_estimate(row.cells[1], change.after, change.margins->second,
                                       change.untimed_calls.second);
    if (!has_old || !has_new) return row;
  }
  if (change.verdict == Verdict::same) {
    row.cells[2] = change.before == change.after ? "same" : "noise";
  } else if (change.verdict == Verdict::more || change.verdict == Verdict::less) {
    const char sign = change.verdict == Verdict::more ? '+' : '-';
    const double difference = std::abs(change.after - change.before);
    row.cells[2] = sign + amount(difference);
    if (change.before > 0) row.cells[3] = sign + percent_text(percent(difference, change.before));
    row.ink = change.verdict == Verdict::more ? Ink::red : Ink::green;
  }
  return row;
}

std::vector<TableRow> change_rows(const std::vector<Change>& changes) {
  std::vector<TableRow> rows(changes.size());
  std::transform(changes.begin(), changes.end(), rows.begin(), change_row);
  return rows;
}

/// Unless `all`, only the first rows.
DiffTable change_table(const std::string& title, std::vector<TableRow> rows, bool all = true,
                       std::vector<std::string> headings = {"old", "new", "change", "by",
                                                            "calls"}) {
  constexpr std::size_t changes_per_table = 8;
  const std::size_t hidden = all ? 0 : rows.size() - std::min(rows.size(), changes_per_table);
  rows.resize(rows.size() - hidden);
  return {{title, std::move(headings)},
          std::move(rows),
          hidden > 0 ? "and " + count_text(hidden) + " more (--all)" : ""};
}

DiffTable topic_table(const Comparison& comparison, Topic topic, const char* title,
                      bool with_noise = true) {
  std::vector<TableRow> rows;
  for (const Change& change : comparison.overall) {
    if (change.topic == topic && (with_noise || change.verdict != Verdict::same))
      rows.push_back(change_row(change));
  }
  DiffTable table = change_table(title, std::move(rows));
  table.lists_labels = topic == Topic::balance;
  return table;
}

std::vector<TableRow> span_rows(const Comparison& comparison, Verdict verdict) {
  std::vector<TableRow> rows;
  for (const Change& span : comparison.spans) {
    if (span.verdict != verdict) continue;
    std::string calls = amount_text(span.calls_after, Unit::count);
    if (span.calls_before != span.calls_after) {
      calls.insert(0, amount_text(span.calls_before, Unit::count) + " -> ");
    }
    rows.emplace_back(change_row(span)).cells.push_back(calls);
  }
  return rows;
}

}  // namespace

std::vector<DiffTable> diff_tables(const Comparison& comparison, bool all) {
  std::vector<DiffTable> tables{topic_table(comparison, Topic::run, "Longest rank")};
  for (const auto& [title, verdict] : {std::pair{"Slower", Verdict::more},
                                       {"Faster", Verdict::less},
                                       {"New", Verdict::added},
                                       {"Gone", Verdict::gone}}) {
    tables.push_back(change_table(title, span_rows(comparison, verdict), all));
  }
  DiffTable& unchanged =
      tables.emplace_back(change_table("Within noise", span_rows(comparison, Verdict::same)));
  if (!all && !unchanged.rows.empty()) {
    unchanged.footer = "Within noise: " + count_text(unchanged.rows.size()) + " of " +
                       counted(comparison.spans.size(), "kernel or region", "kernels and regions") +
                       '.';
    unchanged.rows.clear();
  }
  tables.push_back(topic_table(comparison, Topic::balance, "Balance: slowest rank / mean", all));
  std::vector<TableRow> launches;
  launches.reserve(comparison.launches.size());
  for (const LaunchChange& change : comparison.launches)
    launches.push_back({change.kernel, {change.fact, change.before, change.after}});
  tables.push_back(change_table("Launched differently", launches, all, {"what", "old", "new"}));
  tables.push_back(topic_table(comparison, Topic::memory, "Memory"));
  tables.push_back(topic_table(comparison, Topic::counts, "Counts per rank"));
  tables.push_back(topic_table(comparison, Topic::energy, "Energy"));

  for (const auto& [metric, changes] : comparison.metrics) {
    std::vector<TableRow> rows = change_rows(changes);
    // Nothing says whether more of this metric is worse.
    for (TableRow& row : rows) row.ink = Ink::plain;
    const char* ranks = metric.merge == Merge::max ? ", highest" : " per rank";
    tables.push_back(change_table(metric_title(metric) + ranks, rows, all));
  }
  return tables;
}

DiffTable failure_table(const Comparison& comparison) {
  return change_table("FAILED: over the gate", change_rows(comparison.failures()));
}

}  // namespace kp
