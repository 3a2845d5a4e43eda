// The parts of a report that come from the call tree: the tree itself, and the custom metrics.
#include "cli/reports/report_parts.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "base/text/units.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

constexpr double least_tree_percent = 0.1;

/// Past a few levels the depth is written out, or no room would be left for the name.
std::string indent_for(std::size_t depth) {
  constexpr std::size_t deepest_drawn = 8;
  std::string indent;
  for (std::size_t level = 0; level < std::min(depth, deepest_drawn); ++level) indent += "| ";
  return depth > deepest_drawn ? indent + '(' + std::to_string(depth + 1) + ") " : indent;
}

/// The time that gives a node its share of the run. A kernel's is that of its row in the table of
/// kernels, which adds up its calls on the GPU and on the host.
double weight_of(const CallNode& node, double seconds_on_gpu) {
  if (is_kernel(node.kind)) return node.work_seconds();
  return std::max(node.timing.seconds, seconds_on_gpu);
}

std::vector<bool> shown_nodes(const CallTree& tree, const std::vector<double>& weights,
                              const ReportView& view) {
  std::vector<bool> shown(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const CallNode& node = tree[index];
    const bool is_large = percent(std::max(weights[index], node.timing.seconds),
                                  tree[0].timing.seconds) >= least_tree_percent;
    if (shown[index] || (view.match ? view.match(node.label) : view.all || is_large)) {
      shown[index] = shown[node.parent] = true;
    }
  }
  return shown;
}

}  // namespace

void ReportParts::call_tree() {
  const std::vector<MetricRow> metrics = summary_.metrics.custom_rows();
  const CallTree& tree = summary_.tree;
  const std::vector<MetricValues> within = metrics_within(tree);
  const auto on_gpu = [&](std::size_t index) {
    return to_double(within[index][metric::gpu_seconds]);
  };
  std::vector<double> weights(tree.size());
  for (std::size_t index = 0; index < tree.size(); ++index)
    weights[index] = weight_of(tree[index], on_gpu(index));
  const std::vector<bool> shown = shown_nodes(tree, weights, view_);
  const std::vector<double> own = own_seconds_of(tree, summary_.seconds);
  auto children = children_of(tree);
  std::vector<TableRow> rows;
  const std::function<void(std::size_t, std::size_t)> add_children = [&](std::size_t parent,
                                                                         std::size_t depth) {
    sort_largest_first(children[parent], [&](std::size_t index) { return weights[index]; });
    for (const std::size_t index : children[parent]) {
      if (!shown[index]) continue;
      const CallNode& node = tree[index];
      const double on_host = node.timing.seconds;
      rows.push_back({node.label,
                      {percent_text(percent(weights[index], tree[0].timing.seconds)),
                       on_gpu(index) > 0 ? seconds_text(summary_.per_rank(on_gpu(index))) : "",
                       gpu_error_text(within[index]), seconds_text(summary_.per_rank(on_host)),
                       seconds_text(summary_.per_rank(own[index])),
                       explains_own_time(node.kind) ? "" : count_text(node.timing.calls),
                       std::string(kind_name(node.kind))},
                      node.kind == Kind::region ? Ink::cyan : Ink::plain,
                      indent_for(depth)});
      for (const MetricRow& metric : metrics)
        rows.back().cells.push_back(metric_text(metric, within[index]));
      add_children(index, depth + 1);
    }
  };
  add_children(0, 0);
  const bool has_gpu_times = on_gpu(0) > 0;
  TableRow head{"Call tree",
                {"of " + summary_.whole(), "on GPU", error_heading,
                 has_gpu_times ? "on host" : time_heading(), "own", "calls", "kind"}};
  for (const MetricRow& metric : metrics) head.cells.push_back(metric_title(metric));
  page_.table(head, rows);
  if (has_gpu_times && !rows.empty()) {
    page_.paragraph("  ",
                    "A kernel's share of the " + summary_.whole() +
                        " leaves out its launches. Other rows have that of their longer time.",
                    Ink::faint);
  }
  const std::size_t hidden = tree.size() - 1 - rows.size();
  if (hidden > 0 && !view_.match) {
    page_.paragraph("  ",
                    counted(hidden, "more row") + " under " + percent_text(least_tree_percent) +
                        " of the " + summary_.whole() + " (--all)",
                    Ink::faint);
  }
}

void ReportParts::metric_totals() {
  std::vector<TableRow> rows;
  const std::vector<MetricRow> metrics = summary_.metrics.custom_rows();
  for (const MetricRow& metric : metrics) {
    const std::string amount = metric_text(metric, summary_.metric_totals);
    if (rows.size() < limits_.metrics)
      rows.push_back({metric_title(metric), {amount.empty() ? "0" : amount, how_merged(metric)}});
  }
  page_.table({titled("Metrics", rows.size(), metrics.size()), {"in all", "as"}}, rows);
}

void ReportParts::metric_rows() {
  const std::vector<MetricRow> metrics = summary_.metrics.custom_rows();
  if (metrics.empty()) return;
  const auto values_by_row = summary_.metrics_by_row();
  for (const MetricRow& metric : metrics) {
    std::multimap<double, TableRow, std::greater<>> by_amount;
    for (const auto& [row, values] : values_by_row) {
      const std::string amount = metric_text(metric, values);
      if (amount.empty() || !view_.accepts(row.first)) continue;
      by_amount.emplace(to_double(values[metric.key]),
                        TableRow{row.first, {amount, std::string(kind_name(row.second))}});
    }
    std::vector<TableRow> rows;
    for (auto& [amount, row] : by_amount) rows.push_back(std::move(row));
    page_.table({metric_title(metric), {how_merged(metric), "kind"}}, rows);
  }
}

/// Empty for 0. Like every time in a report, a sum of seconds is shown per rank.
std::string ReportParts::metric_text(const MetricRow& metric, const MetricValues& values) const {
  const Amount amount = values[metric.key];
  const Unit unit = unit_of(metric);
  if (to_double(amount) == 0) return "";
  if (unit == Unit::other && std::holds_alternative<std::uint64_t>(amount))
    return count_text(std::get<std::uint64_t>(amount));
  const bool is_mean = unit == Unit::seconds && metric.merge == Merge::sum;
  return amount_text(is_mean ? summary_.per_rank(to_double(amount)) : to_double(amount), unit);
}

const char* ReportParts::how_merged(const Metric& metric) const {
  if (metric.merge == Merge::max) return "max";
  return has_ranks() && unit_of(metric) == Unit::seconds ? "mean" : "sum";
}

}  // namespace kp
