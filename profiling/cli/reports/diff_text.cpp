#include "cli/reports/reports.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/units.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

constexpr std::size_t changes_per_table = 8;

TableRow change_row(const Change& change) {
  const auto amount = [&](double value) { return amount_text(value, change.unit); };
  TableRow row{change.name,
               {change.verdict == Verdict::added ? "-" : amount(change.before),
                change.verdict == Verdict::gone ? "-" : amount(change.after), "", ""}};
  if (change.kind == Kind::region) row.indent = "region ";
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
void add_table(TextPage& page, const std::string& title, std::vector<TableRow> rows,
               bool all = true,
               std::vector<std::string> headings = {"old", "new", "change", "by", "calls"}) {
  const std::size_t hidden = all ? 0 : rows.size() - std::min(rows.size(), changes_per_table);
  rows.resize(rows.size() - hidden);
  page.table({title, std::move(headings)}, rows);
  if (hidden > 0) page.paragraph("  ", "and " + count_text(hidden) + " more (--all)", Ink::faint);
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

std::string to_diff_text(const Comparison& comparison, bool all, const TextStyle& style) {
  TextPage page(style, &comparison.kernel_names);
  for (const std::string& warning : comparison.warnings) {
    page.paragraph("Warning: ", warning, Ink::yellow);
  }
  add_table(page, "Longest rank", change_rows({comparison.run}));
  for (const auto& [title, verdict] : {std::pair{"Slower", Verdict::more},
                                       {"Faster", Verdict::less},
                                       {"New", Verdict::added},
                                       {"Gone", Verdict::gone}}) {
    add_table(page, title, span_rows(comparison, verdict), all);
  }
  const std::vector<TableRow> unchanged = span_rows(comparison, Verdict::same);
  if (all) {
    add_table(page, "Within noise", unchanged);
  } else if (!unchanged.empty()) {
    page.gap();
    page.paragraph(
        "", "Within noise: " + count_text(unchanged.size()) + " of " +
                counted(comparison.spans.size(), "kernel or region", "kernels and regions") + '.');
  }
  std::vector<TableRow> launches;
  launches.reserve(comparison.launches.size());
  for (const LaunchChange& change : comparison.launches)
    launches.push_back({change.kernel, {change.fact, change.before, change.after}});
  add_table(page, "Launched differently", launches, all, {"what", "old", "new"});
  add_table(page, "Memory", change_rows(comparison.memory));
  add_table(page, "Counts per rank", change_rows(comparison.traffic));

  for (const auto& [metric, changes] : comparison.metrics) {
    std::vector<TableRow> rows = change_rows(changes);
    // Nothing says whether more of this metric is worse.
    for (TableRow& row : rows) row.ink = Ink::plain;
    const char* ranks = metric.merge == Merge::max ? ", highest" : " per rank";
    add_table(page, metric_title(metric) + ranks, rows, all);
  }

  const std::vector<Change> failures = comparison.failures();
  add_table(page, "FAILED: over the gate", change_rows(failures));
  if (comparison.is_gated && failures.empty()) {
    page.gap();
    page.paragraph("", "Passed: nothing is over its gate.", Ink::green);
  }
  return page.text();
}

}  // namespace kp
