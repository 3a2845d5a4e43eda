#include "cli/reports/report_tree.hpp"

#include <algorithm>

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

void add_call_tree(TextPage& page, const Summary& summary, const ReportView& view) {
  const CallTree& tree = summary.tree;
  const std::vector<MetricValues> within = metrics_within(tree);
  const auto on_gpu = [&](std::size_t index) {
    return to_double(within[index][metric::gpu_seconds]);
  };
  std::vector<double> weights(tree.size());
  for (std::size_t index = 0; index < tree.size(); ++index)
    weights[index] = weight_of(tree[index], on_gpu(index));
  const std::vector<bool> shown = shown_nodes(tree, weights, view);
  auto children = children_of(tree);
  std::vector<TableRow> rows;
  const std::function<void(std::size_t, std::size_t)> add_children = [&](std::size_t parent,
                                                                         std::size_t depth) {
    std::stable_sort(children[parent].begin(), children[parent].end(),
                     [&](auto a, auto b) { return weights[a] > weights[b]; });
    for (const std::size_t index : children[parent]) {
      if (!shown[index]) continue;
      const CallNode& node = tree[index];
      const double on_host = node.timing.seconds;
      double own = on_host;
      for (const std::size_t child : children[index]) own -= tree[child].timing.seconds;
      rows.push_back({node.label,
                      {percent_text(percent(weights[index], tree[0].timing.seconds)),
                       on_gpu(index) > 0 ? seconds_text(summary.per_rank(on_gpu(index))) : "",
                       seconds_text(summary.per_rank(on_host)),
                       seconds_text(summary.per_rank(std::max(0.0, own))),
                       count_text(node.timing.calls), std::string(kind_name(node.kind))},
                      node.kind == Kind::region ? Ink::cyan : Ink::plain,
                      indent_for(depth)});
      add_children(index, depth + 1);
    }
  };
  add_children(0, 0);
  const bool has_gpu_times = on_gpu(0) > 0;
  const char* time = summary.rank_count() > 1 ? "mean" : "time";
  page.table(
      {"Call tree", {"of run", "on GPU", has_gpu_times ? "on host" : time, "own", "calls", "kind"}},
      rows);
  if (has_gpu_times && !rows.empty()) {
    page.paragraph("  ",
                   "A kernel's share of the run leaves out its launches. Other rows have that of "
                   "their longer time.",
                   Ink::faint);
  }
  const std::size_t hidden = tree.size() - 1 - rows.size();
  if (hidden > 0 && !view.match) {
    page.paragraph("  ",
                   counted(hidden, "more row") + " under " + percent_text(least_tree_percent) +
                       " of the run (--all)",
                   Ink::faint);
  }
}

}  // namespace kp
