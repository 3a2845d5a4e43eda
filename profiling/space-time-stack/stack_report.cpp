#include "space-time-stack/stack_report.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "kokkos/names.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

TimeTreeRow row_of(const TimeNode& node, double ranks, double run_seconds) {
  const TreeTimes& times = node.times;
  TimeTreeRow row{0, false, node.kind, node.name, times.calls, times.seconds / ranks};
  row.percent_of_run = percent(row.seconds, run_seconds);
  row.percent_in_kokkos = percent(times.kokkos_seconds, times.seconds);
  row.percent_imbalance = percent(std::max(0.0, times.slowest_seconds - row.seconds), row.seconds);
  row.percent_outside_children = percent(times.seconds_outside_children, times.seconds);
  row.kernels_per_second = ratio(static_cast<double>(times.launches), times.seconds);
  return row;
}

std::vector<TimeTreeRow> visible_rows(const TimeTrees& trees, const TimeTree& tree,
                                      double threshold, std::size_t levels) {
  const auto ranks = static_cast<double>(trees.process_kb.ranks);
  const double run_seconds = trees.top_down[0].times.seconds / ranks;
  std::vector<std::vector<std::size_t>> children(tree.size());
  for (std::size_t index = tree.size() - 1; index > 0; --index) {
    const TimeNode& node = tree[index];
    if (node.times.calls > 0 || node.name.empty() || !children[index].empty())
      children[node.parent].push_back(index);
  }
  std::vector<TimeTreeRow> rows;
  const std::function<void(std::size_t, std::size_t)> walk = [&](std::size_t parent,
                                                                 std::size_t depth) {
    if (depth >= levels) return;
    std::vector<std::size_t>& siblings = children[parent];
    std::sort(siblings.begin(), siblings.end(), [&](std::size_t a, std::size_t b) {
      return std::tie(tree[b].times.seconds, tree[a].name, tree[a].kind) <
             std::tie(tree[a].times.seconds, tree[b].name, tree[b].kind);
    });
    for (const std::size_t index : siblings) {
      const TimeNode& node = tree[index];
      if (percent(node.times.slowest_seconds, run_seconds) < threshold) continue;
      if (node.name.empty()) continue;  // The run counts as a sibling, but has no row.
      rows.push_back(row_of(node, ranks, run_seconds));
      rows.back().depth = depth;
      rows.back().last_sibling = index == siblings.back();
      walk(index, depth + 1);
    }
  };
  walk(0, 0);
  return rows;
}

std::string stack_rule(const TimeTrees& trees) {
  return trees.is_of_ranks ? "=================== \n" : "===================\n";
}

std::string tree_text(const std::vector<TimeTreeRow>& rows, const TimeTrees& trees) {
  constexpr std::size_t indent_per_level = 4;
  std::string text = stack_rule(trees);
  std::string indent;
  for (const TimeTreeRow& row : rows) {
    indent.resize(row.depth * indent_per_level);
    const std::string rates =
        row.kind == Kind::region
            ? formatted("{:.1f}% {:.2e}", row.percent_outside_children, row.kernels_per_second)
            : "------";
    text += formatted("{}|-> {:.2e} sec {:.1f}% {:.1f}% {:.1f}% {} {} {} [{}]\n", indent,
                      row.seconds, row.percent_of_run, row.percent_in_kokkos, row.percent_imbalance,
                      rates, row.calls, printable(row.name), kind_name(row.kind));
    indent += row.last_sibling ? "    " : "|   ";
  }
  return text + '\n';
}

std::string space_text(std::string_view name, const FamilyPeak& peak, const TimeTrees& trees) {
  const auto bytes = static_cast<double>(peak.bytes);
  std::string text = formatted("KOKKOS {} SPACE:\n{}MAX MEMORY ALLOCATED: {:.1f} kB\n",
                               printable(name_or_unnamed(name)), stack_rule(trees), bytes / 1024);
  if (trees.is_of_ranks) text += formatted("MPI RANK WITH MAX MEMORY: {}\n", peak.rank);
  text += "ALLOCATIONS AT TIME OF HIGH WATER MARK:\n";
  for (const auto& [path, size] : peak.allocations) {
    text += formatted("  {:.1f}% {}\n", percent(static_cast<double>(size), bytes), printable(path));
  }
  return text + '\n';
}

/// The standard families, used or not, and then the others.
std::string memory_text(const TimeTrees& trees) {
  const auto& standard = standard_space_families;
  std::string text;
  for (const std::string_view name : standard) {
    const auto used = trees.memory.find(std::string(name));
    text += space_text(name, used != trees.memory.end() ? used->second : FamilyPeak{}, trees);
  }
  for (const auto& [name, peak] : trees.memory) {
    if (std::count(standard.begin(), standard.end(), name) == 0)
      text += space_text(name, peak, trees);
  }
  return text;
}

}  // namespace

std::vector<TimeTreeRow> top_down_view(const TimeTrees& trees, double threshold) {
  return visible_rows(trees, trees.top_down, threshold, TimeTrees::all_levels);
}

std::vector<TimeTreeRow> bottom_up_view(const TimeTrees& trees, double threshold) {
  return visible_rows(trees, trees.bottom_up, threshold, trees.bottom_up_levels);
}

std::string to_stack_text(const TimeTrees& trees, double threshold) {
  constexpr std::string_view time_columns =
      "<average time> <percent of total time> <percent time in Kokkos> <percent MPI imbalance>";
  return formatted(
      "\nBEGIN KOKKOS PROFILING REPORT:\n"
      "TOTAL TIME: {:g} seconds\n"
      "TOP-DOWN TIME TREE:\n"
      "{} <remainder> <kernels per second> <number of calls> <name> [type]\n{}"
      "BOTTOM-UP TIME TREE:\n"
      "{} <number of calls> <name> [type]\n{}{}"
      "Host process high water mark memory consumption: {:.0f} kB\n{}\n"
      "END KOKKOS PROFILING REPORT.\n",
      trees.top_down[0].times.slowest_seconds, time_columns,
      tree_text(top_down_view(trees, threshold), trees), time_columns,
      tree_text(bottom_up_view(trees, threshold), trees), memory_text(trees), trees.process_kb.max,
      trees.is_of_ranks ? process_peaks_line(trees.process_kb) : "");
}

std::string to_stack_json(const TimeTrees& trees, double threshold) {
  std::string items;
  std::size_t id = 1;
  std::vector<std::size_t> ancestors{id};  // The root has an id, but no item.
  for (const TimeTreeRow& row : top_down_view(trees, threshold)) {
    ancestors.resize(row.depth + 1);
    const bool region = row.kind == Kind::region;
    items += formatted(
        "{}{{\n"
        "\"average-time\" : {:.2e},\n"
        "\"percent\" : {:.1f},\n"
        "\"percent-kokkos\" : {:.1f},\n"
        "\"imbalance\" : {:.1f},\n"
        "\"remainder\" : {},\n"
        "\"kernels-per-second\" : {},\n"
        "\"number-of-calls\" : {},\n"
        "\"name\" : {},\n"
        "\"parent-id\" : \"{:#x}\",\n"
        "\"id\" : \"{:#x}\",\n"
        "\"kernel-type\" : \"{}\"\n"
        "}}",
        items.empty() ? "" : ",\n", row.seconds, row.percent_of_run, row.percent_in_kokkos,
        row.percent_imbalance,
        region ? formatted("{:.1f}", row.percent_outside_children) : "\"N/A\"",
        region ? formatted("{:.2e}", row.kernels_per_second) : "\"N/A\"", row.calls,
        json_string(row.name), ancestors.back(), ++id, kind_name(row.kind));
    ancestors.push_back(id);
  }
  return "{\n\"space-time-stack-data\" : [\n" + items + "\n]\n}\n";
}

}  // namespace kp
