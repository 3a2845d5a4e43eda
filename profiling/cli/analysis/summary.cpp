#include "cli/analysis/summary.hpp"

#include <utility>

#include "kokkos/copy_route.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

void split_spans(Summary& summary, const std::vector<MetricValues>& within,
                 const std::vector<Waits>& waits) {
  std::map<std::pair<std::string, Kind>, std::tuple<MetricValues, Sites, LaunchShapes>> from_tree;
  const auto add_node = [&](std::size_t index, bool is_outermost) {
    const CallNode& node = summary.tree[index];
    if (within[index].empty() && node.sites.all().empty() && node.shapes.all().empty()) return;
    const std::pair name{display_name(node.label), node.kind};
    auto& [metrics, sites, shapes] = from_tree[name];
    if (within[index].number(metric::launch_seconds) > 0 && is_kernel(node.kind))
      summary.launches[name] += waits[index];
    shapes += node.shapes;
    if (is_outermost) metrics += within[index];
    sites += node.sites;
  };
  for_each_row_node(summary.tree, add_node);
  for (std::size_t index = 1; index < summary.tree.size(); ++index) {
    if (summary.tree[index].kind == Kind::mpi) add_node(index, true);
  }
  const auto add_row = [&](std::vector<JobRow>& rows, JobRow& row) {
    if (const auto found = from_tree.find({row.label, row.kind}); found != from_tree.end())
      std::tie(row.metrics, row.sites, row.shapes) = std::move(found->second);
    rows.push_back(std::move(row));
  };
  for (JobRow& row : std::exchange(summary.span_rows, {}))
    add_row(row.kind == Kind::region ? summary.regions : summary.kernels, row);
  for (JobRow& row : std::exchange(summary.leaf_rows, {})) {
    if (row.kind == Kind::mpi) add_row(summary.mpi_calls, row);
  }
  for (auto* rows : {&summary.kernels, &summary.regions, &summary.section_rows, &summary.mpi_calls})
    sort_largest_first(*rows, [](const JobRow& row) { return row.timing.seconds; });
}

template <class Map>
auto longest_first(Map& rows) {
  std::vector<typename Map::mapped_type> sorted;
  sorted.reserve(rows.size());
  for (auto& [key, row] : rows) sorted.push_back(std::move(row));
  sort_largest_first(sorted, [](const auto& row) { return row.all.seconds; });
  return sorted;
}

void add_copies(Summary& summary, const std::vector<MetricValues>& within,
                const std::vector<Waits>& waits) {
  std::map<std::string_view, CopyRow> rows;
  for (std::size_t index = 1; index < summary.tree.size(); ++index) {
    const CallNode& node = summary.tree[index];
    if (const CallNode& around = summary.tree[node.parent];
        node.kind == Kind::fence && around.kind == Kind::copy && around.timing.calls > 0)
      rows[around.label].has_fences = true;
    if (node.kind != Kind::copy || node.timing.calls == 0) continue;
    const CopyRoute route = CopyRoute::of(node.label);
    CopyRow& row = rows[node.label];
    row.to = name_or_unnamed(route.to);
    row.from = name_or_unnamed(route.from);
    row.to_space = route.to_space;
    row.from_space = route.from_space;
    row.fill = route.is_fill();
    row.bytes = byte_sum(row.bytes, node.bytes());
    row.metrics += within[index];
    row.all += node.timing;
    row.sites += node.sites;
    const bool is_useless =
        node.waste == Waste::empty_copy || node.waste == Waste::copy_onto_itself;
    (is_useless ? row.useless : row.useful) += waits[index];
    if (is_useless) row.useless_sites += node.sites;
    if (node.waste == Waste::empty_copy) row.empty += node.timing;
    if (node.waste == Waste::copy_onto_itself) row.onto_itself += node.timing;
    if (node.waste == Waste::overwrites_new_view && !summary.is_cut())
      summary.view_rows[row.to].overwritten += node.timing.calls;
  }
  summary.copies = longest_first(rows);
}

void add_fences(Summary& summary, const std::vector<MetricValues>& within,
                const std::vector<Waits>& waits) {
  std::map<std::pair<std::string_view, FenceOrigin>, FenceRow> rows;
  std::map<std::string_view, std::uint64_t> calls_by_label;
  for (std::size_t index = 1; index < summary.tree.size(); ++index) {
    const CallNode& node = summary.tree[index];
    if (node.kind != Kind::fence || node.timing.calls == 0) continue;
    const FenceName name = FenceName::decode(node.label);
    const FenceOrigin origin = fence_origin(summary.tree, index);
    FenceRow& row = rows[{name.label, origin}];
    row.name = name_or_unnamed(name.label);
    row.origin = origin;
    row.metrics += within[index];
    row.all += node.timing;
    row.sites += node.sites;
    // An older profile can have the mark on a fence that its kp took for the application's.
    if (node.waste == Waste::idle_fence && origin == FenceOrigin::application) {
      row.idle += node.timing;
      row.idle_sites += node.sites;
      row.idle_waits += waits[index];
    } else {
      row.busy_waits += waits[index];
    }
    if (name.kernel.empty()) continue;
    // One reduction can raise several fences, each with its own label, and that is one wait.
    Waits& sum = summary.reduction_waits[display_name(name.kernel)];
    sum += {0, waits[index].host_seconds, waits[index].gpu_seconds};
    sum.calls = std::max(sum.calls, calls_by_label[node.label] += node.timing.calls);
  }
  summary.fences = longest_first(rows);
}

/// An older merged profile adds up a View's leaks over the spaces, and lists them by space only for
/// each space's highest rank. So a leak is taken to be in the one space that lists it, if any.
std::map<std::string_view, std::string_view> only_leaking_spaces(const JobProfile& job) {
  std::map<std::string_view, std::string_view> spaces;
  for (const MemoryRow& row : job.memory) {
    for (const ViewBytes& view : row.space.leaked) {
      const auto [entry, is_new] = spaces.try_emplace(view.name, row.space.name);
      if (!is_new) entry->second = {};
    }
  }
  return spaces;
}

void add_leaks(Summary& summary) {
  auto likely_spaces = only_leaking_spaces(summary);
  std::map<std::pair<std::string_view, std::string_view>, Leak> sums;
  for (const auto& [place, leak] : summary.leaks) {
    const auto& [view, space] = place;
    summary.view_rows[view].leaked += leak;
    sums[{view, space.empty() ? likely_spaces[view] : std::string_view(space)}] += leak;
  }
  for (const auto& [place, leak] : sums)
    summary.leak_rows.push_back({std::string(place.first), std::string(place.second), leak});
  sort_largest_first(summary.leak_rows, [](const LeakRow& row) { return row.leaked.bytes; });
}

CallTree with_report_names(const CallTree& tree, const SiteNames& names) {
  CallTreeBuilder shown;
  std::vector<std::size_t> places(tree.size());
  for (std::size_t index = 0; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    if (index > 0) {
      places[index] = shown.child(
          places[node.parent], node.kind,
          node.kind == Kind::function ? names.function_name(node.label) : report_name(node));
    }
    CallNode& sum = shown[places[index]];
    sum.add_calls(node);
    sum.metrics += node.metrics;
  }
  return shown.take();
}

}  // namespace

std::string CopyRow::name() const {
  return to + " (" + to_space + ") <- " + (fill ? "a fill" : from + " (" + from_space + ')');
}

Summary::Summary(JobProfile job) : JobProfile(std::move(job)) {
  has_budget_spreads = seconds_outside_mpi.ranks == rank_count();
  if (!has_budget_spreads) {
    const ByBudgetRow<double> sums = budget_of(tree, seconds);
    for (const BudgetRow row : budget_rows) budget.of(row) = Spread::of(sums.of(row), run.rank);
  }
  for_each_spread([&](Spread& spread) { spread = spread.over(rank_count()); });
  host_functions =
      host_function_rows(leaf_rows, budget.of(BudgetRow::host).sum, accounting, site_names);
  // Kokkos reports the View's size for such a copy, and then returns without moving anything.
  for (CallNode& node : tree) {
    if (node.waste == Waste::copy_onto_itself) node.metrics.erase(metric::bytes);
  }
  const std::vector<MetricValues> within = metrics_within(tree);
  metric_totals = within[0];
  own_seconds = own_seconds_in(*this);
  const std::vector<Waits> waits = waits_of(*this, within);
  split_spans(*this, within, waits);
  add_copies(*this, within, waits);
  add_fences(*this, within, waits);
  tree = with_report_names(tree, site_names);
  tree[0].timing = {rank_count(), seconds};
  fit_leaves_into_parents(tree);
  if (has_gpu_busy_time()) gpu_budget = gpu_budget_of(tree, devices);

  sort_largest_first(memory, [](const MemoryRow& row) { return row.space.peak_bytes; });
  if (process_peak_kb == 0) process_peak_rank.reset();
  add_leaks(*this);
  for (const auto& [kernel, counts] : std::exchange(gpu_counts, {}))
    gpu_counts[{display_name(kernel.first), kernel.second}] += counts;
  for (const auto& [name, use] : views) view_rows[name].use = use;
}

std::size_t Summary::slice_count() const {
  if (accounting.with_slices < rank_count()) return 0;
  std::size_t count = 0;
  for (const Slices::Series& series : tree[0].slices.series())
    count = std::max(count, series.first + series.amounts.size());
  return count;
}

std::optional<std::string_view> Summary::why_not_whole() const {
  if (!complete) return "was cut short";
  if (!run.finalized) return "exited without Kokkos::finalize";
  if (mixes_runs) return "mixes the files of different runs";
  if (lacks_ranks) return "lacks some of its ranks";
  for (const RepairRow& repair : repairs) {
    if (repair.note.id == "device-timing-failed" || repair.note.id == "bursts-ended")
      return "lost its GPU timing in mid-run";
  }
  return std::nullopt;
}

CallTree Summary::flame_tree() const {
  CallTree drawn = tree;
  const std::vector<MetricValues> within = metrics_within(tree);
  for (std::size_t index = 0; index < tree.size(); ++index) {
    drawn[index].timing.seconds = is_device_timed() ? to_double(within[index][metric::gpu_seconds])
                                                    : tree[index].work_seconds();
  }
  return drawn;
}

std::map<std::pair<std::string, Kind>, MetricValues> Summary::metrics_by_row() const {
  std::map<std::pair<std::string, Kind>, MetricValues> values;
  for (const auto* rows : {&kernels, &regions}) {
    for (const JobRow& row : *rows) values[{row.label, row.kind}] += row.metrics;
  }
  for (const CopyRow& row : copies) values[{row.name(), Kind::copy}] += row.metrics;
  for (const FenceRow& row : fences) values[{row.name, Kind::fence}] += row.metrics;
  return values;
}

std::optional<KernelLimits> Summary::limits_of(const JobRow& kernel) const {
  const auto counts = gpu_counts.find({kernel.label, kernel.kind});
  if (counts == gpu_counts.end()) return std::nullopt;
  return KernelLimits(counts->second, kernel.metrics.number(metric::gpu_seconds));
}

bool lacks_timed_calls(const JobRow& kernel) {
  return kernel.metrics.number(metric::untimed_calls) >
         0.01 * static_cast<double>(kernel.timing.calls);
}

bool has_firm_time(const JobRow& kernel) {
  return !lacks_timed_calls(kernel) &&
         kernel.metrics.number(metric::gpu_margin_seconds) <= 0.1 * kernel.timing.seconds;
}

std::optional<double> thread_efficiency(const JobRow& kernel) {
  const double parallel = kernel.metrics.number(metric::parallel_seconds);
  // A scan's threads wait for each other in its middle, and that would count as work.
  if (!is_kernel(kernel.kind) || kernel.kind == Kind::parallel_scan || parallel == 0)
    return std::nullopt;
  return std::min(1.0, kernel.metrics.number(metric::mean_thread_seconds) / parallel);
}

Totals::Totals(const Summary& summary) {
  for (const JobRow& kernel : summary.kernels) {
    if (is_kernel(kernel.kind)) launches += kernel.timing.calls;
  }
  for (const CallNode& node : summary.tree) {
    launch_seconds += node.launch_seconds();
    if (node.kind == Kind::fence && summary.tree[node.parent].launch_seconds() > 0)
      launch_seconds -= node.timing.seconds;
  }
  launch_seconds = std::max(0.0, launch_seconds);
  for (const CopyRow& copy : summary.copies) {
    (copy.fill ? fills : copies) += copy.all;
    std::uint64_t& bytes = copy.fill ? filled_bytes : copied_bytes;
    bytes = byte_sum(bytes, copy.bytes);
  }
  for (const FenceRow& fence : summary.fences) {
    (fence.origin == FenceOrigin::application ? application_fences : kokkos_fences) += fence.all;
  }
  for (const auto& [name, view] : summary.view_rows) {
    allocations += view.use.allocations;
    leaked_allocations += view.leaked.allocations;
    leaked_bytes = byte_sum(leaked_bytes, view.leaked.bytes);
  }
}

}  // namespace kp
