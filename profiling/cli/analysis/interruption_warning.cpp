#include "cli/analysis/run_check.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text/units.hpp"
#include "cli/analysis/short_names.hpp"

namespace kp {
namespace {

/// The ranks that were interrupted by one cause in one place.
struct RankGroup {
  std::string cause;
  std::string operation;  ///< Such as `kernel "force"`. Empty if none was running.
  std::string regions;    ///< Such as `"solve" > "step"`.
  std::string line{};     ///< Such as `halo.cpp:12`, for a stall.
  std::vector<const InterruptedRank*> ranks{};  ///< Lowest first.
  double run_seconds = 0;                       ///< The longest, like the next.
  double operation_seconds = 0;
};

/// Lower for a cause that says more. When one rank crashes, the launcher sends SIGTERM to the rest.
int place_in_order(const std::string& cause) {
  if (cause == "SIGTERM") return 3;
  if (cause == Interruption::stall) return 1;
  return cause == Interruption::snapshot ? 2 : 0;  // A snapshot is what SIGKILL leaves.
}

std::string quoted_short(const std::string& name) {
  constexpr std::size_t name_bytes = 60;
  return '"' + short_names({name}, name_bytes).front() + '"';
}

/// The innermost kernel, copy, fence or MPI call of a thread that runs one, or null.
const OpenWork* running_operation(const std::vector<OpenWork>& open) {
  const auto found = std::find_if(open.rbegin(), open.rend(),
                                  [](const OpenWork& work) { return work.kind != Kind::region; });
  return found == open.rend() ? nullptr : &*found;
}

std::string operation_text(const OpenWork& operation, const KernelNames& names) {
  if (is_kernel(operation.kind)) return "kernel " + quoted_short(names.of(operation.name));
  if (operation.kind == Kind::mpi) return "call of " + quoted_short(operation.name);
  return std::string(kind_name(operation.kind)) + ' ' +
         (operation.kind == Kind::copy ? operation.name : quoted_short(operation.name));
}

std::string regions_text(const std::vector<OpenWork>& open, std::uint64_t thread) {
  constexpr std::size_t most_regions = 6;
  std::string regions;
  std::size_t count = 0;
  for (auto work = open.rbegin(); work != open.rend() && count <= most_regions; ++work) {
    if (work->thread != thread || work->kind != Kind::region) continue;
    regions.insert(
        0, (count < most_regions ? quoted_short(work->name) : "...") + (count > 0 ? " > " : ""));
    ++count;
  }
  return regions;
}

/// The line of the thread's innermost span that has any, if all its calls came from one line.
std::string line_text(const std::vector<OpenWork>& open, std::uint64_t thread,
                      const Summary& summary) {
  const CallTree& tree = summary.tree;
  std::vector<SiteRow> sites;
  auto node = tree.begin();
  for (const OpenWork& work : open) {
    if (work.thread != thread) continue;
    const auto parent = static_cast<std::size_t>(node - tree.begin());
    node = std::find_if(node + 1, tree.end(), [&](const CallNode& child) {
      return child.parent == parent && child.kind == work.kind && child.label == work.name;
    });
    if (node == tree.end()) break;
    if (!node->sites.all().empty()) sites = summary.site_names.rows(node->sites);
  }
  if (sites.size() != 1 || sites[0].place.file.empty()) return "";
  return std::string(file_name_of(sites[0].place.file)) + ':' + std::to_string(sites[0].place.line);
}

std::vector<RankGroup> groups_in_order(const Summary& summary) {
  const KernelNames names{&summary};
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index_by_place;
  std::vector<RankGroup> groups;
  for (const InterruptedRank& rank : summary.interrupted) {
    const std::vector<OpenWork>& open = rank.interruption.open;
    if (rank.interruption.cause.empty()) continue;
    const OpenWork* operation = running_operation(open);
    RankGroup place{rank.interruption.cause, "", ""};
    if (operation != nullptr) place.operation = operation_text(*operation, names);
    const std::uint64_t thread = operation != nullptr ? operation->thread
                                 : open.empty()       ? 0
                                                      : open.front().thread;
    place.regions = regions_text(open, thread);
    const auto [entry, is_new] =
        index_by_place.try_emplace({place.cause, place.operation, place.regions}, groups.size());
    RankGroup& group = is_new ? groups.emplace_back(std::move(place)) : groups[entry->second];
    if (is_new && group.cause == Interruption::stall) group.line = line_text(open, thread, summary);
    group.ranks.push_back(&rank);
    group.run_seconds = std::max(group.run_seconds, rank.seconds);
    if (operation != nullptr)
      group.operation_seconds = std::max(group.operation_seconds, operation->seconds);
  }
  for (RankGroup& group : groups) {
    std::sort(group.ranks.begin(), group.ranks.end(),
              [](const auto* a, const auto* b) { return a->rank < b->rank; });
  }
  const auto order = [](const RankGroup& group) {
    return std::tuple(place_in_order(group.cause), group.ranks.size(), group.ranks.front()->rank);
  };
  std::sort(groups.begin(), groups.end(),
            [&](const RankGroup& a, const RankGroup& b) { return order(a) < order(b); });
  return groups;
}

/// Such as `a, b, c and 5 more`.
template <class Describe>
std::string first_three_of(std::size_t count, Describe describe) {
  const std::size_t named = std::min<std::size_t>(3, count);
  std::string text;
  for (std::size_t index = 0; index < named; ++index)
    text += (index == 0 ? "" : ", ") + describe(index);
  return count > named ? text + " and " + count_text(count - named) + " more" : text;
}

std::string group_sentence(const RankGroup& group, bool is_first, bool is_job) {
  const std::size_t count = group.ranks.size();
  const auto number = [&](std::size_t index) { return std::to_string(group.ranks[index]->rank); };
  const std::string up_to = count > 1 ? "up to " : "";
  std::string text = is_job ? "Rank " + number(0) : "It";
  if (count > 1) text = counted(count, is_first ? "rank" : "other rank");
  text += group.cause == Interruption::snapshot ? " left a snapshot"
          : group.cause == Interruption::stall  ? " had stalled"
                                                : " got " + group.cause;
  if (is_first) text += " after " + up_to + seconds_text(group.run_seconds);
  if (!group.operation.empty())
    text += ", " + up_to + seconds_text(group.operation_seconds) + " into the " + group.operation;
  if (!group.regions.empty()) text += ", in the region " + group.regions;
  if (!group.line.empty()) text += ", at " + group.line;
  if (group.operation.empty() && group.regions.empty()) text += ", outside all kernels and regions";
  if (count > 1) text += " (ranks " + first_three_of(count, number) + ')';
  return text + '.';
}

/// A healthy job that runs out of time can have as many places as ranks. So only the first few
/// groups are described, and the largest of the others.
std::string group_sentences(std::vector<RankGroup> groups, bool is_job) {
  constexpr std::size_t most_groups = 4;
  if (groups.size() > most_groups) {
    const auto last_told = groups.begin() + (most_groups - 1);
    std::iter_swap(last_told,
                   std::max_element(last_told, groups.end(), [](const auto& a, const auto& b) {
                     return a.ranks.size() < b.ranks.size();
                   }));
  }
  std::size_t untold_ranks = 0;
  for (; groups.size() > most_groups; groups.pop_back()) untold_ranks += groups.back().ranks.size();
  std::string text;
  for (const RankGroup& group : groups) text += ' ' + group_sentence(group, text.empty(), is_job);
  return untold_ranks == 0 ? text
                           : text + ' ' + counted(untold_ranks, "more rank") + " stood elsewhere.";
}

/// The others may be waiting for a rank that thinks that the job is done.
std::string finished_ranks_of(const Summary& summary, bool lacks_profiles) {
  std::set<int> running;
  for (const InterruptedRank& rank : summary.interrupted) running.insert(rank.rank);
  std::vector<int> finished;
  for (const RankRow& row : summary.ranks) {
    if (running.count(row.rank) == 0) finished.push_back(row.rank);
  }
  const auto number = [&](std::size_t index) { return std::to_string(finished[index]); };
  const std::string text = finished.empty() ? ""
                                            : (finished.size() > 1 ? " Ranks " : " Rank ") +
                                                  first_three_of(finished.size(), number) +
                                                  " had finalized Kokkos.";
  return lacks_profiles ? text + " A rank that has finalized and waits to merge has no file."
                        : text;
}

std::string live_views_of(const InterruptedRank& rank, bool is_job) {
  if (rank.live_names == 0) return "";
  const auto view_text = [&](std::size_t index) {
    const ViewBytes& view = rank.largest_views[index].view;
    return quoted_short(view.name) + ' ' + bytes_text(view.bytes);
  };
  return (is_job ? " On rank " + std::to_string(rank.rank) + ", live" : " Live") + " Views held " +
         bytes_text(rank.live_bytes) + ": " + first_three_of(rank.live_names, view_text) + '.';
}

}  // namespace

std::string interruption_warning(const Summary& summary, const RunCheck& files) {
  const bool is_job = std::max(summary.rank_count(), files.least_job_size()) > 1;
  const std::vector<RankGroup> groups = groups_in_order(summary);
  std::string text =
      "The run had not ended when this profile was taken." + group_sentences(groups, is_job);
  for (const RankGroup& group : groups) {
    const auto hang = view_in_kernel_hang(group.ranks.front()->interruption.open);
    if (!hang || (group.cause != Interruption::stall && group.operation_seconds < 10)) continue;
    text += ' ' + *hang;
    break;
  }
  const bool has_stalled = std::any_of(groups.begin(), groups.end(), [](const RankGroup& group) {
    return group.cause == Interruption::stall;
  });
  if (has_stalled) text += finished_ranks_of(summary, files.ranks_without_profile().has_value());
  if (const auto missing = files.ranks_without_profile()) text += ' ' + *missing;
  return groups.empty() ? text : text + live_views_of(*groups.front().ranks.front(), is_job);
}

}  // namespace kp
