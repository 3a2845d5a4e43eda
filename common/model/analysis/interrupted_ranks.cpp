#include "model/analysis/interrupted_ranks.hpp"

#include <algorithm>
#include <map>

#include "model/analysis/short_names.hpp"
#include "model/units.hpp"

namespace kp {
namespace {

/// When one rank crashes, the launcher sends SIGTERM to the rest.
int blame(const InterruptedRank& rank) {
  const std::string& cause = rank.interruption.cause;
  if (cause.empty()) return 0;
  if (cause == Interruption::snapshot) return 2;  // SIGKILL, if the others got SIGTERM.
  return cause == "SIGTERM" ? 1 : 3;
}

std::string quoted_short(const std::string& name) {
  constexpr std::size_t name_bytes = 60;
  return '"' + short_names({name}, name_bytes).front() + '"';
}

std::string what_happened(const std::string& cause) {
  return cause == Interruption::snapshot ? "left a snapshot" : "got " + cause;
}

/// The innermost work of a thread that runs a kernel, if any does, and the regions around it.
std::string place_of(const std::vector<OpenWork>& open) {
  if (open.empty()) return ", outside all kernels and regions";
  const auto operation = std::find_if(
      open.rbegin(), open.rend(), [](const OpenWork& work) { return work.kind != Kind::region; });
  const bool is_running = operation != open.rend();
  const std::uint64_t thread = is_running ? operation->thread : open.front().thread;
  std::string text;
  if (is_running) {
    text = ", " + seconds_text(operation->seconds) + " into the " +
           std::string(is_kernel(operation->kind) ? "kernel" : kind_name(operation->kind)) + ' ' +
           (operation->kind == Kind::copy ? operation->name : quoted_short(operation->name));
  }
  constexpr std::size_t most_regions = 6;
  std::string regions;
  std::size_t count = 0;
  for (auto work = open.rbegin(); work != open.rend() && count <= most_regions; ++work) {
    if (work->thread != thread || work->kind != Kind::region) continue;
    regions.insert(
        0, (count < most_regions ? quoted_short(work->name) : "...") + (count > 0 ? " > " : ""));
    ++count;
  }
  return count == 0 ? text : text + ", in the region " + regions;
}

std::string live_views_of(const InterruptedRank& rank) {
  if (rank.live_names == 0) return "";
  const std::size_t named = std::min<std::size_t>(3, rank.largest_views.size());
  std::string text = " Live Views held " + bytes_text(rank.live_bytes);
  for (std::size_t index = 0; index < named; ++index) {
    const ViewBytes& view = rank.largest_views[index].view;
    text += (index == 0 ? ": " : ", ") + quoted_short(view.name) + ' ' + bytes_text(view.bytes);
  }
  if (rank.live_names > named) text += " and " + count_text(rank.live_names - named) + " more";
  return text + '.';
}

}  // namespace

InterruptedRank::InterruptedRank(const Profile& profile, int number)
    : rank(number), seconds(profile.seconds), interruption(profile.interruption) {
  std::vector<LiveView> views;
  for (const MemorySpace& space : profile.memory) {
    for (const ViewBytes& view : space.leaked) {
      views.push_back({space.name, view});
      live_bytes += view.bytes;
    }
  }
  live_names = views.size();
  std::stable_sort(views.begin(), views.end(), [](const LiveView& a, const LiveView& b) {
    return a.view.bytes > b.view.bytes;
  });
  views.resize(std::min(most_views, views.size()));
  largest_views.assign(views.begin(), views.end());
}

std::string interruption_warning(const std::vector<InterruptedRank>& interrupted,
                                 std::size_t all_ranks) {
  std::string text = "The run had not ended when this profile was taken.";
  const auto first =
      std::min_element(interrupted.begin(), interrupted.end(), [](const auto& a, const auto& b) {
        return std::pair(-blame(a), a.rank) < std::pair(-blame(b), b.rank);
      });
  if (first == interrupted.end() || first->interruption.cause.empty()) return text;

  text += (all_ranks > 1 ? " Rank " + std::to_string(first->rank) + ' ' : " It ") +
          what_happened(first->interruption.cause) + " after " + seconds_text(first->seconds) +
          place_of(first->interruption.open) + '.' + live_views_of(*first);
  std::map<std::string, std::uint64_t> others_by_cause;
  for (const InterruptedRank& rank : interrupted) {
    if (&rank != &*first && !rank.interruption.cause.empty())
      ++others_by_cause[rank.interruption.cause];
  }
  for (const auto& [cause, ranks] : others_by_cause)
    text += ' ' + counted(ranks, "other rank") + ' ' + what_happened(cause) + '.';
  return text;
}

}  // namespace kp
