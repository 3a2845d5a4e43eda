#include <fmt/format.h>

#include <algorithm>

#include "formats/escape.hpp"
#include "formats/stack_report.hpp"
#include "model/names.hpp"
#include "model/ratio.hpp"
#include "model/time_trees.hpp"

namespace kp {
namespace {

constexpr std::string_view stack_rule = "===================\n";

std::string tree_text(const std::vector<TimeTreeRow>& rows) {
  constexpr std::size_t indent_per_level = 4;
  std::string text(stack_rule);
  std::string indent;
  for (const TimeTreeRow& row : rows) {
    indent.resize(row.depth * indent_per_level);
    const std::string rates =
        row.kind == Kind::region
            ? fmt::format("{:.1f}% {:.2e}", row.percent_outside_children, row.kernels_per_second)
            : "------";
    text +=
        fmt::format("{}|-> {:.2e} sec {:.1f}% {:.1f}% {:.1f}% {} {} {} [{}]\n", indent, row.seconds,
                    row.percent_of_run, row.percent_in_kokkos, row.percent_imbalance, rates,
                    row.calls, printable(row.name), kind_name(row.kind));
    indent += row.last_sibling ? "    " : "|   ";
  }
  return text + '\n';
}

std::string space_text(const MemoryFamily& space, const TimeTrees& trees) {
  constexpr double least_percent_shown = 0.1;
  const auto peak = static_cast<double>(space.peak_bytes);
  std::string text = fmt::format(
      "KOKKOS {} SPACE:\n{}MAX MEMORY ALLOCATED: {:.1f} kB\n"
      "ALLOCATIONS AT TIME OF HIGH WATER MARK:\n",
      printable(name_or_unnamed(space.name)), stack_rule, peak / 1024);
  for (const Allocation& allocation : space.at_peak) {
    const double share = percent(static_cast<double>(allocation.bytes), peak);
    if (share < least_percent_shown) break;
    text += fmt::format("  {:.1f}% {}\n", share, printable(trees.path_of(allocation)));
  }
  return text + '\n';
}

/// The standard families, used or not, and then the others.
std::string memory_text(const std::vector<MemoryFamily>& spaces, const TimeTrees& trees) {
  const auto& standard = standard_space_families;
  std::string text;
  for (const std::string_view name : standard) {
    const auto used = std::find_if(spaces.begin(), spaces.end(),
                                   [&](const MemoryFamily& space) { return space.name == name; });
    text += used != spaces.end() ? space_text(*used, trees)
                                 : space_text({std::string(name), 0, {}}, trees);
  }
  for (const MemoryFamily& space : spaces) {
    if (std::count(standard.begin(), standard.end(), space.name) == 0) {
      text += space_text(space, trees);
    }
  }
  return text;
}

}  // namespace

std::string to_stack_text(const Profile& profile, double threshold) {
  constexpr std::string_view time_columns =
      "<average time> <percent of total time> <percent time in Kokkos> <percent MPI imbalance>";
  const TimeTrees trees(profile);
  return fmt::format(
      "\nBEGIN KOKKOS PROFILING REPORT:\n"
      "TOTAL TIME: {:g} seconds\n"
      "TOP-DOWN TIME TREE:\n"
      "{} <remainder> <kernels per second> <number of calls> <name> [type]\n{}"
      "BOTTOM-UP TIME TREE:\n"
      "{} <number of calls> <name> [type]\n{}{}"
      "Host process high water mark memory consumption: {} kB\n\n"
      "END KOKKOS PROFILING REPORT.\n",
      profile.seconds, time_columns, tree_text(trees.top_down(threshold)), time_columns,
      tree_text(trees.bottom_up(threshold)), memory_text(profile.memory_families, trees),
      profile.process_peak_kb);
}

}  // namespace kp
