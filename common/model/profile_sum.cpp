#include "model/profile_sum.hpp"

#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

/// A GPU's kernels overlap, so its busy time says more than their sum. A region has no busy time,
/// and takes that sum, with the GPU work from outside Kokkos.
double seconds_in_kernels(const Profile& profile) {
  if (profile.timing == TimingMethod::device && profile.focus.empty())
    return to_nanoseconds(profile.devices.busy_seconds);
  const CallTree& tree = profile.tree;
  double seconds = 0;
  std::vector<bool> in_kernel(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    in_kernel[index] = in_kernel[node.parent] || is_kernel(node.kind) ||
                       (node.kind == Kind::external && !profile.focus.empty());
    if (in_kernel[index] && !in_kernel[node.parent]) seconds += node.work_seconds();
  }
  return to_nanoseconds(seconds);
}

/// Both are sorted, and ranks mostly have the same keys, so the hint spares the search.
template <class Map>
void add_by_key(Map& sums, const Map& part) {
  auto next = sums.begin();
  for (const auto& [key, value] : part) {
    if (next == sums.end() || next->first != key) next = sums.try_emplace(key).first;
    (next++)->second += value;
  }
}

TimingMethod less_trustworthy(TimingMethod a, TimingMethod b) {
  return a == TimingMethod::launch || b == TimingMethod::launch ? TimingMethod::launch
                                                                : std::max(a, b);
}

/// Breadth first, and siblings by label.
CallTree in_fixed_order(CallTree tree) {
  std::vector<std::vector<std::size_t>> children = children_of(tree);
  std::vector<std::size_t> order{0};
  for (std::size_t place = 0; place < order.size(); ++place) {
    std::vector<std::size_t>& siblings = children[order[place]];
    std::sort(siblings.begin(), siblings.end(), [&](std::size_t a, std::size_t b) {
      return std::tie(tree[a].label, tree[a].kind, tree[a].waste) <
             std::tie(tree[b].label, tree[b].kind, tree[b].waste);
    });
    for (const std::size_t child : siblings) {
      tree[child].parent = place;
      order.push_back(child);
    }
  }
  CallTree ordered;
  ordered.reserve(tree.size());
  for (const std::size_t index : order) ordered.push_back(std::move(tree[index]));
  return ordered;
}

void round_sums(JobProfile& job) {
  const auto round = [](auto&... seconds) { ((seconds = to_nanoseconds(seconds)), ...); };
  round(job.seconds);
  job.for_each_spread([&](Spread& spread) { round(spread.sum); });
  for (CallNode& node : job.tree) {
    round(node.timing.seconds);
    node.metrics.round();
    node.shapes.round();
  }
  for (auto& [label, counts] : job.gpu_counts) {
    for (double& amount : counts.amounts) round(amount);
  }
  round(job.devices.busy_seconds, job.devices.busy_margin_seconds);
  if (job.devices.kernel_seconds) round(*job.devices.kernel_seconds);
  for (auto& [number, gpu] : job.devices.gpus) {
    round(gpu.busy_seconds);
    for (auto& [id, stream] : gpu.streams) round(stream.seconds);
  }
  for (auto* rows : {&job.span_rows, &job.section_rows, &job.leaf_rows}) {
    for (JobRow& row : *rows) round(row.timing.seconds);
  }
  for (auto& [name, use] : job.views) {
    round(use.initialization_seconds, use.destruction_seconds, use.page_fault_seconds,
          use.allocator_seconds);
  }
}

}  // namespace

JobRow& ProfileSum::RowSums::row_at(std::size_t index, Kind kind) {
  if (index == rows_.size()) {
    rows_.push_back({{kind, index_.name_of(index), {}}});
    parts_.emplace_back();
  }
  return rows_[index];
}

void ProfileSum::RowSums::add(const JobRow& row) {
  JobRow& sum = row_at(index_.find_name(row.kind, row.label), row.kind);
  sum.timing += row.timing;
  sum.rank_seconds += row.rank_seconds;
  sum.is_type_name = sum.is_type_name || row.is_type_name;
}

void ProfileSum::RowSums::add_label(Kind kind, std::string_view label, const Timing& timing,
                                    double seconds) {
  const RowIndex::Label& known = index_.find_label(kind, label);
  JobRow& sum = row_at(known.row, kind);
  sum.timing.durations += timing.durations;
  sum.is_type_name = sum.is_type_name || known.is_type_name;
  std::optional<Timing>& part = parts_[known.row];
  if (!part) {
    part.emplace();
    rows_of_rank_.push_back(known.row);
  }
  *part += {timing.calls, seconds};
}

void ProfileSum::RowSums::end_rank(int rank, bool needs_calls) {
  for (const std::size_t index : rows_of_rank_) {
    const Timing part = std::exchange(parts_[index], std::nullopt).value();
    if (needs_calls && part.calls == 0) continue;
    rows_[index].timing += part;
    rows_[index].rank_seconds += Spread::of(to_nanoseconds(part.seconds), rank);
  }
  rows_of_rank_.clear();
}

std::vector<JobRow> ProfileSum::RowSums::by_name() && {
  const auto is_unused = [](const JobRow& row) {
    return row.rank_seconds.ranks == 0 && row.timing.calls == 0;
  };
  rows_.erase(std::remove_if(rows_.begin(), rows_.end(), is_unused), rows_.end());
  std::sort(rows_.begin(), rows_.end(), [](const JobRow& a, const JobRow& b) {
    return std::tie(a.label, a.kind) < std::tie(b.label, b.kind);
  });
  return std::move(rows_);
}

void ProfileSum::add(const Profile& process, const std::string& source) {
  const int rank = process.run.rank;
  add_measurements(process);
  add_rank({rank, source, process.seconds, seconds_in_kernels(process)});
  for_each_row_node(process.tree, [&](std::size_t index, bool is_outermost) {
    const CallNode& node = process.tree[index];
    spans_.add_label(node.kind, node.label, node.timing, is_outermost ? node.work_seconds() : 0);
  });
  spans_.end_rank(rank, true);
  for (const auto& [label, timing] : process.sections)
    sections_.add_label(Kind::region, label, timing, timing.seconds);
  sections_.end_rank(rank, false);
  add_budget(process);
  for (const MemorySpace& space : process.memory) {
    add_space(space, rank);
    for (const ViewBytes& leak : space.leaked)
      sum_.leaks[{leak.name, space.name}] += {leak.allocations, leak.bytes};
  }
  for (const RepairNote& note : process.repairs) add_repair(note, {1, rank});
  sum_.ranks_by_timing[process.timing] += {1, rank};
  add_process_peak(process.process_peak_kb, rank);
}

void ProfileSum::add_budget(const Profile& process) {
  const int rank = process.run.rank;
  const ByBudgetRow<double> budget = budget_of(process.tree, process.seconds);
  for (const BudgetRow row : budget_rows)
    sum_.budget.of(row) += Spread::of(to_nanoseconds(budget.of(row)), rank);
  sum_.seconds_outside_mpi +=
      Spread::of(to_nanoseconds(std::max(0.0, process.seconds - budget.of(BudgetRow::mpi))), rank);
  for (const CallNode& node : process.tree) {
    if (node.kind == Kind::mpi || node.kind == Kind::function)
      leaves_.add_label(node.kind, node.label, node.timing, node.timing.seconds);
  }
  leaves_.end_rank(rank, false);
}

void ProfileSum::add(const JobProfile& job) {
  add_measurements(job);
  sum_.ranks.insert(sum_.ranks.end(), job.ranks.begin(), job.ranks.end());
  sum_.run_seconds += job.run_seconds;
  sum_.kernel_seconds += job.kernel_seconds;
  sum_.seconds_outside_kernels += job.seconds_outside_kernels;
  for (const BudgetRow row : budget_rows) sum_.budget.of(row) += job.budget.of(row);
  sum_.seconds_outside_mpi += job.seconds_outside_mpi;
  for (const JobRow& row : job.leaf_rows) leaves_.add(row);
  for (const JobRow& row : job.span_rows) spans_.add(row);
  for (const JobRow& row : job.section_rows) sections_.add(row);
  for (const MemoryRow& row : job.memory) add_space(row.space, row.rank);
  add_by_key(sum_.leaks, job.leaks);
  for (const RepairRow& row : job.repairs) add_repair(row.note, row.ranks);
  add_by_key(sum_.ranks_by_timing, job.ranks_by_timing);
  add_process_peak(job.process_peak_kb, job.process_peak_rank);
}

void ProfileSum::add(const KernelTable& table, const std::string& source, int rank) {
  Measurements part;
  part.seconds = table.seconds;
  part.run.rank = rank;
  add_measurements(part);
  add_rank({rank, source, table.seconds, KernelTotals(table).seconds});
  for (const KernelRow& row : table.rows) {
    if (is_kernel(row.kind)) tree_[tree_.child(0, row.kind, row.label)].timing += row.timing;
    spans_.add_label(row.kind, row.label, row.timing, row.timing.seconds);
  }
  spans_.end_rank(rank, false);
}

void ProfileSum::add_measurements(const Measurements& part) {
  const std::vector<MetricKey> keys = sum_.metrics.add(part.metrics);
  const bool is_first = sum_.rank_count() == 0;
  const bool finalized = sum_.run.finalized && part.run.finalized;
  if (is_first || part.run.rank < sum_.run.rank) sum_.run = part.run;
  sum_.run.finalized = finalized;
  sum_.focus = part.focus;
  sum_.had_overlapping_kernels = sum_.had_overlapping_kernels || part.had_overlapping_kernels;
  if (const auto& window = part.window) {
    // A rank that ended before the window has an empty one, at its end.
    const Period others = sum_.window.value_or(*window);
    const bool both_have_time = others.from < others.to && window->from < window->to;
    sum_.window = both_have_time
                      ? Period{std::min(others.from, window->from), std::max(others.to, window->to)}
                  : others.to > window->to ? others
                                           : *window;
  }
  sum_.accounting += part.accounting;
  sum_.code += part.code;
  sum_.complete = sum_.complete && part.complete;
  sum_.timing = is_first ? part.timing : less_trustworthy(sum_.timing, part.timing);
  sum_.seconds += part.seconds;
  sum_.devices += part.devices;
  sum_.gpu_bursts += part.gpu_bursts;
  add_by_key(sum_.gpu_counts, part.gpu_counts);
  sum_.energy += part.energy;
  sum_.hardware += part.hardware;
  add_by_key(sum_.sections, part.sections);
  add_by_key(sum_.views, part.views);
  add_by_key(sum_.dual_views, part.dual_views);

  std::vector<std::size_t> places(part.tree.size());
  for (std::size_t index = 0; index < part.tree.size(); ++index) {
    const CallNode& node = part.tree[index];
    if (index > 0)
      places[index] = tree_.child(places[node.parent], node.kind, node.label, node.waste);
    CallNode& sum = tree_[places[index]];
    sum.add_calls(node);
    sum.metrics.add(node.metrics, keys);
  }
}

void ProfileSum::add_rank(const RankRow& row) {
  sum_.ranks.push_back(row);
  sum_.run_seconds += Spread::of(row.seconds, row.rank);
  sum_.kernel_seconds += Spread::of(row.kernel_seconds, row.rank);
  sum_.seconds_outside_kernels +=
      Spread::of(to_nanoseconds(std::max(0.0, row.seconds - row.kernel_seconds)), row.rank);
}

void ProfileSum::add_space(const MemorySpace& space, int rank) {
  const auto [entry, is_new] = memory_.try_emplace(space.name);
  MemoryRow& highest = entry->second;
  if (is_new || std::tie(space.peak_bytes, highest.rank) > std::tie(highest.space.peak_bytes, rank))
    highest = {rank, space};
}

void ProfileSum::add_repair(const RepairNote& note, const SomeRanks& ranks) {
  RepairRow& row = repairs_[note.id];
  row.ranks += ranks;
  if (row.ranks.lowest == ranks.lowest) row.note = note;
}

void ProfileSum::add_process_peak(std::uint64_t kb, std::optional<int> rank) {
  if (std::pair(kb, sum_.process_peak_rank.value_or(INT_MAX)) >
      std::pair(sum_.process_peak_kb, rank.value_or(INT_MAX))) {
    sum_.process_peak_kb = kb;
    sum_.process_peak_rank = rank;
  }
}

JobProfile ProfileSum::finish() && {
  sum_.tree = in_fixed_order(tree_.take());
  level_slices(sum_.tree);
  sum_.leaf_rows = std::move(leaves_).by_name();
  sum_.span_rows = std::move(spans_).by_name();
  sum_.section_rows = std::move(sections_).by_name();
  for (auto& [name, row] : memory_) sum_.memory.push_back(std::move(row));
  for (auto& [id, row] : repairs_) sum_.repairs.push_back(std::move(row));
  std::sort(sum_.ranks.begin(), sum_.ranks.end(),
            [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
  round_sums(sum_);
  return std::move(sum_);
}

}  // namespace kp
