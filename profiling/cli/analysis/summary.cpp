#include "cli/analysis/summary.hpp"

#include <algorithm>
#include <array>

#include "base/text/units.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

Tally tally_of(const CallNode& node) { return {node.timing.calls, node.timing.seconds}; }

/// Largest `weight` first, and else in the order given.
template <class Row, class Weight>
void sort_largest_first(std::vector<Row>& rows, Weight weight) {
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Row& a, const Row& b) { return weight(a) > weight(b); });
}

template <class Map>
auto longest_first(Map& rows) {
  std::vector<typename Map::mapped_type> sorted;
  sorted.reserve(rows.size());
  for (auto& [key, row] : rows) sorted.push_back(std::move(row));
  sort_largest_first(sorted, [](const auto& row) { return row.all.seconds; });
  return sorted;
}

std::string mixed_timing_warning(const std::map<TimingMethod, SomeRanks>& timed) {
  constexpr std::array<const char*, 5> ways{"on the host", "between fences", "by the GPU",
                                            "by launches only", "in an unknown way"};
  std::string list;
  for (const auto& [method, ranks] : timed) {
    list += (list.empty() ? "" : ", ") + count_text(ranks.count) + ' ' +
            ways.at(static_cast<std::size_t>(method)) + " (rank " + std::to_string(ranks.lowest) +
            (ranks.count > 1 ? " and others)" : ")");
  }
  return "The ranks were timed differently: " + list +
         ". A kernel's figures combine these times, which may not be comparable.";
}

class Summarizer {
 public:
  explicit Summarizer(const JobProfile& job) : job_(job) {}

  Summary summarize() && {
    add_run();
    add_tree();
    summary_.kernels = rows_of(job_.span_rows, true);
    summary_.regions = rows_of(job_.span_rows, false);
    summary_.sections = rows_of(job_.section_rows, false);
    summary_.copies = longest_first(copies_);
    summary_.fences = longest_first(fences_);
    add_memory();
    add_warnings();
    return std::move(summary_);
  }

 private:
  RankSpread over_all_ranks(const Spread& spread) const {
    return {spread.ranks < job_.rank_count() ? 0 : spread.min,
            spread.sum / static_cast<double>(job_.rank_count()), spread.max, spread.slowest};
  }

  void add_run() {
    summary_.complete = job_.complete;
    summary_.finalized = job_.run.finalized;
    summary_.timing = job_.timing;
    summary_.ranks_by_timing = job_.ranks_by_timing;
    summary_.seconds = job_.run_seconds.max;
    summary_.ranks = job_.ranks;
    summary_.unlisted_ranks = job_.rank_count() - job_.ranks.size();
    summary_.run_seconds = over_all_ranks(job_.run_seconds);
    summary_.kernel_seconds = over_all_ranks(job_.kernel_seconds);
    summary_.seconds_outside_kernels = over_all_ranks(job_.seconds_outside_kernels);
    summary_.process_peak_bytes = std::min(job_.process_peak_kb, highest_byte_sum / 1024) * 1024;
    if (summary_.process_peak_bytes > 0) summary_.process_peak_rank = job_.process_peak_rank;
    summary_.devices = job_.devices;
    summary_.command = job_.run.command;
    summary_.metadata = job_.run.metadata;
  }

  void add_tree() {
    const CallTree& tree = job_.tree;
    const std::vector<MetricValues> within = metrics_within(tree);
    CallTreeBuilder shown;
    shown[0].timing = {job_.rank_count(), job_.seconds};
    std::vector<std::size_t> places(tree.size());
    for (std::size_t index = 1; index < tree.size(); ++index) {
      const CallNode& node = tree[index];
      places[index] = shown.child(places[node.parent], node.kind, report_name(node));
      shown[places[index]].timing += node.timing;
      shown[places[index]].metrics += node.metrics;
      if (node.timing.calls == 0) continue;
      if (node.kind == Kind::copy) add_copy(node, to_double(within[index][metric::gpu_seconds]));
      if (node.kind == Kind::fence) add_fence(node, fence_origin(tree, index));
    }
    summary_.tree = shown.take();
  }

  void add_copy(const CallNode& node, double device_seconds) {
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
    row.bytes = byte_sum(row.bytes, node.bytes());
    row.device_seconds += device_seconds;
    row.all += tally_of(node);
    if (node.waste == Waste::empty_copy) row.empty += tally_of(node);
    if (node.waste == Waste::copy_onto_itself) row.onto_itself += tally_of(node);
    if (node.waste == Waste::overwrites_new_view)
      summary_.views[row.to].overwritten += node.timing.calls;
  }

  void add_fence(const CallNode& node, FenceOrigin origin) {
    const FenceName name = FenceName::decode(node.label);
    FenceRow& row = fences_[{std::string(name.label), origin}];
    row.name = name_or_unnamed(name.label);
    row.origin = origin;
    row.all += tally_of(node);
    // A stored profile can have the mark on a fence that was then taken for the application's.
    if (node.waste == Waste::idle_fence && origin == FenceOrigin::application)
      row.idle += tally_of(node);
    if (name.kernel.empty()) return;
    // One reduction can raise several fences, each with its own label, and that is one wait.
    Tally& waits = summary_.reduction_waits[display_name(name.kernel)];
    waits.calls = std::max(waits.calls, calls_by_reduction_fence_[node.label] += node.timing.calls);
    waits.seconds += node.timing.seconds;
  }

  std::vector<SpanRow> rows_of(const std::vector<JobRow>& sums, bool kernels) const {
    std::vector<SpanRow> rows;
    for (const JobRow& sum : sums) {
      if ((sum.kind != Kind::region) != kernels) continue;
      rows.push_back(
          {sum.kind, sum.label, sum.timing, over_all_ranks(sum.rank_seconds), sum.is_type_name});
    }
    sort_largest_first(rows, [](const SpanRow& row) { return row.timing.seconds; });
    return rows;
  }

  void add_memory() {
    summary_.memory = job_.memory;
    sort_largest_first(summary_.memory, [](const MemoryRow& row) { return row.space.peak_bytes; });
    for (const auto& [name, leak] : job_.leaks) {
      summary_.views[name].leaked_allocations = leak.allocations;
      summary_.views[name].leaked_bytes = leak.bytes;
    }
    for (const auto& [name, use] : job_.views) summary_.views[name].use = use;
    summary_.dual_views = job_.dual_views;
  }

  void add_warnings() {
    std::vector<std::string>& warnings = summary_.warnings;
    if (summary_.timing == TimingMethod::launch) {
      warnings.emplace_back(
          "These are launch times, not kernel times: the back end is asynchronous and was not "
          "fenced (see KOKKOS_TOOLS_GLOBALFENCES).");
    }
    if (summary_.mixes_timing()) warnings.push_back(mixed_timing_warning(job_.ranks_by_timing));
    const std::string all = std::to_string(job_.rank_count());
    for (const auto& [ranks, repair] : job_.repairs) {
      if (repair.id == "device-timing-failed") summary_.lost_gpu_timing = true;
      const std::string where = "On " + std::to_string(ranks.count) + " of " + all +
                                " ranks (as on rank " + std::to_string(ranks.lowest) + "), ";
      warnings.push_back((job_.rank_count() > 1 ? where : "In this run, ") + repair.message + '.');
    }
    if (summary_.unlisted_ranks > 0) {
      warnings.push_back("Lists of ranks have the " + std::to_string(summary_.ranks.size()) +
                         " with the most time in kernels. All else covers all " + all + '.');
    }
  }

  const JobProfile& job_;
  Summary summary_;
  std::map<std::string, CopyRow> copies_;
  std::map<std::pair<std::string, FenceOrigin>, FenceRow> fences_;
  std::map<std::string, std::uint64_t> calls_by_reduction_fence_;
};

}  // namespace

std::optional<std::string_view> Summary::why_not_whole() const {
  if (!complete) return "was cut short";
  if (!finalized) return "exited without Kokkos::finalize";
  if (mixes_runs) return "mixes the files of different runs";
  if (lacks_ranks) return "lacks some of its ranks";
  if (lost_gpu_timing) return "lost its GPU timing in mid-run";
  return std::nullopt;
}

Summary summary_of_merged(JobProfile job) {
  // Kokkos reports the View's size for such a copy, and then returns without moving anything.
  for (CallNode& node : job.tree) {
    if (node.waste == Waste::copy_onto_itself) node.metrics.erase(metric::bytes);
  }
  return Summarizer(job).summarize();
}

}  // namespace kp
