#include "model/summary_builder.hpp"

#include <algorithm>

#include "model/copy_route.hpp"
#include "model/names.hpp"

namespace kp {
namespace {

void count(Tally& tally, const CallNode& node) {
  tally.calls += node.timing.calls;
  tally.seconds += node.timing.seconds;
}

double seconds_in_kernels(const CallTree& tree) {
  double seconds = 0;
  std::vector<bool> in_kernel(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    in_kernel[index] = in_kernel[node.parent] || is_kernel(node.kind);
    if (in_kernel[index] && !in_kernel[node.parent]) seconds += node.timing.seconds;
  }
  return seconds;
}

/// The values of `rows`, largest `weight` first, and else in the order of their keys.
template <class Map, class Weight>
auto largest_first(Map& rows, Weight weight) {
  std::vector<typename Map::mapped_type> sorted;
  sorted.reserve(rows.size());
  for (auto& [key, row] : rows) sorted.push_back(std::move(row));
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  return sorted;
}

TimingMethod less_trustworthy(TimingMethod a, TimingMethod b) {
  return a == TimingMethod::launch || b == TimingMethod::launch ? TimingMethod::launch
                                                                : std::max(a, b);
}

}  // namespace

void SummaryBuilder::Spread::add(double seconds, std::size_t input) {
  if (count_ == 0 || seconds < min_) min_ = seconds;
  if (count_ == 0 || seconds > max_) {
    max_ = seconds;
    slowest_ = input;
  }
  sum_ += seconds;
  ++count_;
}

RankSpread SummaryBuilder::Spread::over(const std::vector<RankRow>& ranks) const {
  return {count_ < ranks.size() ? 0 : min_, sum_ / static_cast<double>(ranks.size()), max_,
          ranks.at(slowest_).rank};
}

void SummaryBuilder::add(const Profile& profile, const std::string& source) {
  add_rank({profile.run.rank, source, profile.seconds, seconds_in_kernels(profile.tree)},
           profile.timing);
  if (profiles_++ == 0) {
    summary_.command = profile.run.command;
    summary_.metadata = profile.run.metadata;
  }
  run_check_.add(profile);
  summary_.complete = summary_.complete && profile.complete;
  if (!profile.complete)
    summary_.interrupted.emplace_back(profile, static_cast<int>(current_input()));
  summary_.finalized = summary_.finalized && profile.run.finalized;
  summary_.process_peak_kb = std::max(summary_.process_peak_kb, profile.process_peak_kb);

  add_rows(flatten(profile).rows, spans_);
  std::vector<KernelRow> sections;
  for (const auto& [label, timing] : profile.sections)
    sections.push_back({Kind::region, label, timing});
  add_rows(sections, sections_);
  add_tree(profile.tree);
  add_memory(profile);
  for (const RepairNote& repair : profile.repairs) {
    ++repairs_.try_emplace(repair.id, repair.message, 0).first->second.second;
  }
}

void SummaryBuilder::add(const KernelTable& table, const std::string& source) {
  add_rank({0, source, table.seconds, KernelTotals(table).seconds}, TimingMethod::unknown);
  summary_.detailed = false;
  add_rows(table.rows, spans_);
  for (const KernelRow& row : table.rows) {
    if (is_kernel(row.kind))
      tree_[tree_.child(0, row.kind, display_name(row.label))].timing += row.timing;
  }
}

void SummaryBuilder::add_rank(RankRow rank, TimingMethod timing) {
  summary_.timing = summary_.ranks.empty() ? timing : less_trustworthy(summary_.timing, timing);
  tree_[0].timing += Timing{1, rank.seconds};
  summary_.ranks.push_back(std::move(rank));
}

void SummaryBuilder::add_rows(const std::vector<KernelRow>& rows, SpanSums& sums) {
  std::map<SpanSum*, double> seconds_on_this_rank;  // Several labels can have one display name.
  for (const KernelRow& row : rows) {
    const auto [entry, is_new] = sums.try_emplace({display_name(row.label), row.kind});
    SpanSum& sum = entry->second;
    if (is_kernel(row.kind) && (is_new || entry->first.first != row.label)) {
      sum.is_type_name = sum.is_type_name || is_type_name(row.label);
    }
    sum.timing += row.timing;
    seconds_on_this_rank[&sum] += row.timing.seconds;
  }
  for (const auto& [sum, seconds] : seconds_on_this_rank) sum->spread.add(seconds, current_input());
}

void SummaryBuilder::add_tree(const CallTree& tree) {
  std::vector<std::size_t> places(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    places[index] = tree_.child(places[node.parent], node.kind, frame_name(node));
    tree_[places[index]].timing += node.timing;
    tree_[places[index]].bytes += node.bytes;
    if (node.timing.calls == 0) continue;
    if (node.kind == Kind::copy) add_copy(node);
    if (node.kind == Kind::fence) add_fence(node, fence_origin(tree, index));
  }
}

void SummaryBuilder::add_copy(const CallNode& node) {
  const CopyRoute route = CopyRoute::of(node.label);
  const auto [entry, is_new] = copies_.try_emplace(node.label);
  CopyRow& row = entry->second;
  if (is_new) {
    row.to = name_or_unnamed(route.to);
    row.from = name_or_unnamed(route.from);
    row.to_space = route.to_space;
    row.from_space = route.from_space;
    row.fill = route.is_fill();
  }
  row.bytes += node.bytes;
  count(row.all, node);
  if (node.waste == Waste::empty_copy) count(row.empty, node);
  if (node.waste == Waste::copy_onto_itself) count(row.onto_itself, node);
  if (node.waste == Waste::overwrites_new_view)
    summary_.views[row.to].overwritten += node.timing.calls;
}

void SummaryBuilder::add_fence(const CallNode& node, FenceOrigin origin) {
  const FenceName name = FenceName::decode(node.label);
  FenceRow& row = fences_[{std::string(name.label), origin}];
  row.name = name_or_unnamed(name.label);
  row.origin = origin;
  count(row.all, node);
  if (node.waste == Waste::idle_fence) count(row.idle, node);
  if (name.kernel.empty()) return;
  // One reduction can raise several fences, each with its own label, and that is one wait.
  Tally& waits = summary_.reduction_waits[display_name(name.kernel)];
  waits.calls = std::max(waits.calls, calls_by_reduction_fence_[node.label] += node.timing.calls);
  waits.seconds += node.timing.seconds;
}

void SummaryBuilder::add_memory(const Profile& profile) {
  for (const MemorySpace& space : profile.memory) {
    const auto [entry, is_new] = memory_.try_emplace(space.name);
    if (is_new || space.peak_bytes > entry->second.space.peak_bytes) {
      entry->second = {static_cast<int>(current_input()), space};
    }
    for (const ViewBytes& leak : space.leaked) {
      summary_.views[leak.name].leaked_allocations += leak.allocations;
      summary_.views[leak.name].leaked_bytes += leak.bytes;
    }
  }
  for (const auto& [name, use] : profile.views) summary_.views[name].use += use;
  for (const auto& [name, use] : profile.dual_views) summary_.dual_views[name] += use;
}

Summary SummaryBuilder::finish() && {
  finish_ranks();
  summary_.tree = tree_.take();
  summary_.kernels = rows_of(spans_, true);
  summary_.regions = rows_of(spans_, false);
  summary_.sections = rows_of(sections_, false);
  summary_.copies = largest_first(copies_, [](const CopyRow& row) { return row.all.seconds; });
  summary_.fences = largest_first(fences_, [](const FenceRow& row) { return row.all.seconds; });
  summary_.memory =
      largest_first(memory_, [](const MemoryRow& row) { return row.space.peak_bytes; });
  for (MemoryRow& row : summary_.memory)
    row.rank = summary_.ranks.at(static_cast<std::size_t>(row.rank)).rank;
  for (InterruptedRank& row : summary_.interrupted)
    row.rank = summary_.ranks.at(static_cast<std::size_t>(row.rank)).rank;
  finish_warnings();
  std::sort(summary_.ranks.begin(), summary_.ranks.end(),
            [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
  return std::move(summary_);
}

void SummaryBuilder::finish_ranks() {
  Spread run;
  Spread inside;
  Spread outside;
  for (std::size_t input = 0; input < summary_.ranks.size(); ++input) {
    RankRow& rank = summary_.ranks[input];
    if (!summary_.detailed || !run_check_.has_distinct_ranks()) rank.rank = static_cast<int>(input);
    run.add(rank.seconds, input);
    inside.add(rank.kernel_seconds, input);
    outside.add(std::max(0.0, rank.seconds - rank.kernel_seconds), input);
  }
  summary_.run_seconds = run.over(summary_.ranks);
  summary_.kernel_seconds = inside.over(summary_.ranks);
  summary_.seconds_outside_kernels = outside.over(summary_.ranks);
  summary_.seconds = summary_.run_seconds.max;
}

std::vector<SpanRow> SummaryBuilder::rows_of(const SpanSums& sums, bool kernels) const {
  std::map<std::pair<std::string_view, Kind>, SpanRow> rows;
  for (const auto& [key, sum] : sums) {
    if (is_kernel(key.second) != kernels) continue;
    rows[{key.first, key.second}] = {key.second, key.first, sum.timing,
                                     sum.spread.over(summary_.ranks), sum.is_type_name};
  }
  return largest_first(rows, [](const SpanRow& row) { return row.timing.seconds; });
}

void SummaryBuilder::finish_warnings() {
  std::vector<std::string>& warnings = summary_.warnings;
  std::optional<std::string> mixed = run_check_.mixed_runs();
  if (!mixed && profiles_ > 0 && !summary_.detailed) {
    mixed =
        "These files mix different runs: some are profiles and some timer files. Each still counts "
        "as one rank.";
  }
  summary_.mixes_runs = mixed.has_value();
  if (mixed) warnings.push_back(*mixed);
  if (const auto missing = run_check_.missing_ranks(); missing && !mixed)
    warnings.push_back(*missing);
  if (!summary_.complete)
    warnings.push_back(interruption_warning(summary_.interrupted, summary_.ranks.size()));
  if (summary_.timing == TimingMethod::launch) {
    warnings.emplace_back(
        "These are launch times, not kernel times: the back end is asynchronous and was not fenced "
        "(see KOKKOS_TOOLS_GLOBALFENCES).");
  }
  for (const auto& [id, repair] : repairs_) {
    const auto& [message, ranks] = repair;
    const std::string where = "On " + std::to_string(ranks) + " of " +
                              std::to_string(summary_.ranks.size()) + " ranks; on the first, ";
    warnings.push_back((summary_.ranks.size() > 1 ? where : "In this run, ") + message + '.');
  }
}

}  // namespace kp
