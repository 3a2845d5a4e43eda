#include <fmt/format.h>

#include "base/text/escape.hpp"
#include "space-time-stack/stack_report.hpp"
#include "space-time-stack/time_tree_rows.hpp"

namespace kp {

std::string to_stack_json(const TimeTrees& trees, double threshold) {
  std::string items;
  std::size_t id = 1;
  std::vector<std::size_t> ancestors{id};  // The root has an id, but no item.
  for (const TimeTreeRow& row : top_down_view(trees, threshold)) {
    ancestors.resize(row.depth + 1);
    const bool region = row.kind == Kind::region;
    items += fmt::format(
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
        region ? fmt::format("{:.1f}", row.percent_outside_children) : "\"N/A\"",
        region ? fmt::format("{:.2e}", row.kernels_per_second) : "\"N/A\"", row.calls,
        json_string(row.name), ancestors.back(), ++id, kind_name(row.kind));
    ancestors.push_back(id);
  }
  return "{\n\"space-time-stack-data\" : [\n" + items + "\n]\n}\n";
}

}  // namespace kp
