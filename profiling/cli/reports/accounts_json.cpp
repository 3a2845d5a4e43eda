#include "cli/reports/accounts_json.hpp"

#include <map>

namespace kp {
namespace {

JsonValue per_rank_json(const std::vector<double>& sums, const Summary& summary) {
  return array_of(sums, [&](double sum) { return to_nanoseconds(summary.per_rank(sum)); });
}

/// The kernels, regions and MPI calls that took longest, over all their call paths.
JsonValue longest_rows_json(const Summary& summary, std::size_t slices) {
  constexpr std::size_t most_rows = 100;
  struct Row {
    const CallNode* first = nullptr;
    double seconds = 0;
    Slices slices;
  };
  std::map<std::pair<std::string_view, Kind>, Row> by_name;
  const auto add = [&](std::size_t index, bool is_outermost) {
    const CallNode& node = summary.tree[index];
    Slices added = node.slices;
    if (!is_outermost || node.launch_seconds() > 0) added.erase(Sliced::seconds);
    if (node.kind == Kind::region || node.kind == Kind::mpi) added.erase(Sliced::gpu_seconds);
    Row& row = by_name.try_emplace({node.label, node.kind}, Row{&node, 0, {}}).first->second;
    row.seconds += added.sum(Sliced::seconds) + added.sum(Sliced::gpu_seconds);
    row.slices += added;
  };
  for_each_row_node(summary.tree, add);
  for (std::size_t index = 1; index < summary.tree.size(); ++index) {
    if (summary.tree[index].kind == Kind::mpi) add(index, true);
  }
  std::vector<const Row*> rows;
  rows.reserve(by_name.size());
  for (const auto& [name, row] : by_name) rows.push_back(&row);
  sort_largest_first(rows, [](const Row* row) { return to_nanoseconds(row->seconds); });
  rows.resize(std::min(most_rows, rows.size()));
  return array_of(rows, [&](const Row* row) -> JsonValue {
    std::vector<double> seconds = row->slices.amounts(Sliced::seconds, slices);
    const std::vector<double> on_gpu = row->slices.amounts(Sliced::gpu_seconds, slices);
    for (std::size_t slice = 0; slice < slices; ++slice) seconds[slice] += on_gpu[slice];
    return {{"name", row->first->label},
            {"kind", kind_name(row->first->kind)},
            {"calls", array_of(row->slices.amounts(Sliced::calls, slices),
                               [](double calls) { return std::llround(calls); })},
            {"seconds", array_of(seconds, to_nanoseconds)}};
  });
}

/// Many small launches or functions can together be the main cause of a GPU's idle time, though
/// none of them stands out. These sums have no names.
std::vector<IdleRow> idle_by_region(const std::vector<IdleRow>& rows) {
  std::map<std::pair<BudgetRow, std::string>, double> sums;
  for (const IdleRow& row : rows) sums[{row.activity, row.region}] += row.seconds;
  std::vector<IdleRow> joined;
  joined.reserve(sums.size());
  for (const auto& [place, seconds] : sums)
    joined.push_back({place.first, "", place.second, seconds});
  sort_largest_first(joined, [](const IdleRow& row) { return row.seconds; });
  return joined;
}

}  // namespace

JsonValue budget_json(const Summary& summary) {
  JsonValue item;
  for (const BudgetRow row : budget_rows) {
    if (!summary.detailed) break;
    item[std::string(budget_key(row))] =
        summary.is_measured(row) ? JsonValue(to_nanoseconds(summary.budget.of(row).mean()))
                                 : JsonValue();
  }
  return item;
}

JsonValue gpu_budget_json(const Summary& summary) {
  if (!summary.gpu_budget) return nullptr;
  const GpuBudget& gpu = *summary.gpu_budget;
  const auto mean = [&](double sum) { return to_nanoseconds(summary.per_rank(sum)); };
  const auto idle_item = [&](const IdleRow& row) -> JsonValue {
    return {{"activity", budget_key(row.activity)},
            {"name", row.name},
            {"region", row.region},
            {"seconds", mean(row.seconds)}};
  };
  return {{"kernels", mean(gpu.kernel_seconds)},
          {"copies", mean(gpu.copy_seconds)},
          {"idle", mean(gpu.idle_seconds)},
          {"idle_by", array_of(gpu.idle_by, idle_item)},
          {"idle_by_region", array_of(idle_by_region(gpu.idle_by), idle_item)}};
}

JsonValue over_time_json(const Summary& summary) {
  const std::size_t slices = summary.slice_count();
  if (slices == 0) return nullptr;
  const ByBudgetRow<std::vector<double>> budget = budget_by_slice(summary.tree, slices);
  JsonValue by_row;
  for (const BudgetRow row : budget_rows)
    by_row[std::string(budget_key(row))] =
        summary.is_measured(row) ? per_rank_json(budget.of(row), summary) : JsonValue();
  const std::vector<double> busy = summary.tree[0].slices.amounts(Sliced::gpu_busy_seconds, slices);
  return {{"slice_seconds", summary.slice_seconds()},
          {"budget", by_row},
          {"gpu_busy", summary.has_gpu_busy_time() ? per_rank_json(busy, summary) : JsonValue()},
          {"rows", longest_rows_json(summary, slices)}};
}

JsonValue sites_json(const std::vector<SiteRow>& sites) {
  return array_of(sites, [](const SiteRow& site) -> JsonValue {
    const bool has_line = !site.place.file.empty();
    return {{"file", has_line ? JsonValue(site.place.file) : JsonValue()},
            {"line", has_line ? JsonValue(site.place.line) : JsonValue()},
            {"function", site.place.function},
            {"share", std::round(site.share * 1e6) / 1e6}};
  });
}

}  // namespace kp
