#include "model/profile_sum.hpp"

#include <algorithm>
#include <climits>
#include <tuple>

#include "kokkos/names.hpp"
#include "model/device_trees.hpp"
#include "model/nanoseconds.hpp"

namespace kp {
namespace {

/// A GPU's kernels overlap, so their sum says little.
double seconds_in_kernels(const Profile& profile) {
  if (profile.timing == TimingMethod::device) return to_nanoseconds(profile.devices.busy_seconds);
  const CallTree& tree = profile.tree;
  double seconds = 0;
  std::vector<bool> in_kernel(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    in_kernel[index] = in_kernel[node.parent] || is_kernel(node.kind);
    if (in_kernel[index] && !in_kernel[node.parent]) seconds += node.timing.seconds;
  }
  return to_nanoseconds(seconds);
}

SpanSums span_sums(std::vector<KernelRow> rows, int rank) {
  SpanSums sums;
  for (KernelRow& row : rows) {
    // Several labels can have one display name.
    SpanSum& sum = sums.try_emplace(sums.end(), {display_name(row.label), row.kind})->second;
    sum.is_type_name = sum.is_type_name || (is_kernel(row.kind) && is_type_name(row.label));
    sum.timing = std::move(row.timing += sum.timing);
    sum.spread = Spread::of(to_nanoseconds(sum.timing.seconds), rank);
  }
  return sums;
}

MergedRanks one_rank(const RankRow& row, std::vector<KernelRow> spans) {
  MergedRanks ranks;
  ranks.listed = {row};
  ranks.run = Spread::of(row.seconds, row.rank);
  ranks.in_kernels = Spread::of(row.kernel_seconds, row.rank);
  ranks.outside_kernels =
      Spread::of(to_nanoseconds(std::max(0.0, row.seconds - row.kernel_seconds)), row.rank);
  ranks.spans = span_sums(std::move(spans), row.rank);
  return ranks;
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

void round_sums(Profile& profile) {
  const auto round = [](auto&... seconds) { ((seconds = to_nanoseconds(seconds)), ...); };
  MergedRanks& ranks = profile.merged.value();
  round(profile.seconds, ranks.run.sum, ranks.in_kernels.sum, ranks.outside_kernels.sum);
  for (CallNode& node : profile.tree)
    round(node.timing.seconds, node.device.seconds, node.device.launch_seconds);
  round(profile.devices.busy_seconds);
  for (auto& [number, gpu] : profile.devices.gpus) {
    round(gpu.busy_seconds);
    for (auto& [id, stream] : gpu.streams) round(stream.seconds);
  }
  for (SpanSums* sums : {&ranks.spans, &ranks.sections}) {
    for (auto& [key, sum] : *sums) round(sum.timing.seconds, sum.spread.sum);
  }
  for (auto& [name, use] : profile.views)
    round(use.initialization_seconds, use.destruction_seconds);
}

}  // namespace

Profile as_merged(Profile profile, const std::string& source) {
  if (profile.merged) return profile;
  const int rank = profile.run.rank;
  std::vector<KernelRow> spans = flatten(profile).rows;
  for (KernelRow& row : external_rows(profile.tree)) spans.push_back(std::move(row));
  MergedRanks ranks =
      one_rank({rank, source, profile.seconds, seconds_in_kernels(profile)}, std::move(spans));
  std::vector<KernelRow> sections;
  for (const auto& [label, timing] : profile.sections)
    sections.push_back({Kind::region, label, timing});
  ranks.sections = span_sums(std::move(sections), rank);
  for (const MemorySpace& space : profile.memory) {
    ranks.peak_ranks[space.name] = rank;
    for (const ViewBytes& leak : space.leaked)
      ranks.leaks[leak.name] += {leak.allocations, leak.bytes};
  }
  for (const RepairNote& repair : profile.repairs) ranks.repaired[repair.id] = {1, rank};
  ranks.timed[profile.timing] = {1, rank};
  ranks.process_peak_rank = rank;
  profile.merged = std::move(ranks);
  return profile;
}

Profile as_merged(const KernelTable& table, const std::string& source) {
  Profile profile;
  profile.seconds = table.seconds;
  for (const KernelRow& row : table.rows) {
    if (is_kernel(row.kind)) profile.tree.push_back({0, row.kind, row.label, row.timing});
  }
  profile.merged = one_rank({0, source, table.seconds, KernelTotals(table).seconds}, table.rows);
  return profile;
}

void ProfileSum::add(const Profile& part) {
  const bool is_first = ranks_.count() == 0;
  const bool finalized = sum_.run.finalized && part.run.finalized;
  if (is_first || part.run.rank < sum_.run.rank) sum_.run = part.run;
  sum_.run.finalized = finalized;
  sum_.complete = sum_.complete && part.complete;
  sum_.timing = is_first ? part.timing : less_trustworthy(sum_.timing, part.timing);
  sum_.seconds += part.seconds;
  sum_.devices += part.devices;
  add_by_key(sum_.sections, part.sections);
  add_by_key(sum_.views, part.views);
  add_by_key(sum_.dual_views, part.dual_views);
  add_tree(part.tree);
  add_memory(part);
  add_process_peak(part);
  add_repairs(part);
  add_ranks(part.merged.value());
}

void ProfileSum::add_tree(const CallTree& tree) {
  std::vector<std::size_t> places(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    places[index] = tree_.child(places[node.parent], node.kind, node.label, node.waste);
    tree_[places[index]].add_figures(node);
  }
}

void ProfileSum::add_memory(const Profile& part) {
  for (const MemorySpace& space : part.memory) {
    const int rank = part.merged.value().peak_ranks.at(space.name);
    const auto [highest, is_new] = memory_.try_emplace(space.name);
    int& highest_rank = ranks_.peak_ranks[space.name];
    if (is_new ||
        std::tie(space.peak_bytes, highest_rank) > std::tie(highest->second.peak_bytes, rank)) {
      highest->second = space;
      highest_rank = rank;
    }
  }
}

void ProfileSum::add_process_peak(const Profile& part) {
  const std::optional<int>& rank = part.merged.value().process_peak_rank;
  if (std::pair(part.process_peak_kb, ranks_.process_peak_rank.value_or(INT_MAX)) >
      std::pair(sum_.process_peak_kb, rank.value_or(INT_MAX))) {
    sum_.process_peak_kb = part.process_peak_kb;
    ranks_.process_peak_rank = rank;
  }
}

void ProfileSum::add_repairs(const Profile& part) {
  for (const RepairNote& repair : part.repairs) {
    const SomeRanks& ranks = part.merged.value().repaired.at(repair.id);
    if (ranks_.repaired[repair.id].yields_to(ranks)) repairs_[repair.id] = repair;
  }
}

void ProfileSum::add_ranks(const MergedRanks& part) {
  ranks_.listed.insert(ranks_.listed.end(), part.listed.begin(), part.listed.end());
  ranks_.run += part.run;
  ranks_.in_kernels += part.in_kernels;
  ranks_.outside_kernels += part.outside_kernels;
  add_by_key(ranks_.spans, part.spans);
  add_by_key(ranks_.sections, part.sections);
  add_by_key(ranks_.leaks, part.leaks);
  add_by_key(ranks_.repaired, part.repaired);
  add_by_key(ranks_.timed, part.timed);
}

Profile ProfileSum::finish() && {
  sum_.tree = in_fixed_order(tree_.take());
  for (auto& [name, space] : memory_) sum_.memory.push_back(std::move(space));
  for (auto& [id, repair] : repairs_) sum_.repairs.push_back(std::move(repair));
  std::sort(ranks_.listed.begin(), ranks_.listed.end(),
            [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
  sum_.merged = std::move(ranks_);
  round_sums(sum_);
  return std::move(sum_);
}

}  // namespace kp
