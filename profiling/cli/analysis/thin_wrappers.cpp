#include "cli/analysis/thin_wrappers.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/text/strings.hpp"

namespace kp {
namespace {

constexpr std::size_t least_labels_of_wrapper = 3;
constexpr std::size_t most_nested_wrappers = 3;

using Labels = std::set<std::string_view>;
/// The frames above a place. Without lines, their offsets tell two calls in one function apart.
using Caller = std::vector<std::pair<Place, std::uint64_t>>;

/// What came through one place.
struct Traffic {
  std::string_view function;
  std::map<Caller, Labels> labels_by_caller;

  /// A loop over names, or a function with several kernels, gives one caller many labels. Another
  /// caller may seem to have only one of those, since not every call gets a backtrace.
  bool has_labels_chosen_by_callers() const {
    Labels chosen;
    Labels together;
    for (const auto& [caller, labels] : labels_by_caller)
      (labels.size() == 1 ? chosen : together).insert(labels.begin(), labels.end());
    for (const std::string_view label : together) chosen.erase(label);
    return chosen.size() >= least_labels_of_wrapper;
  }

  bool shares_a_caller_with(const Traffic& other) const {
    return std::any_of(labels_by_caller.begin(), labels_by_caller.end(), [&](const auto& entry) {
      return other.labels_by_caller.count(entry.first) > 0;
    });
  }
};

/// Calls `visit(label, frames)` for each resolved stack of what the application itself names.
template <class Visit>
void for_each_labelled_stack(const Measurements& job, Visit visit) {
  const auto visit_sites = [&](std::string_view label, const Sites& sites) {
    if (is_kokkos_own(label)) return;
    for (const Sites::Site& site : sites.all()) {
      const auto frames = job.code.lines.find(site.stack);
      if (frames != job.code.lines.end() && !frames->second.empty()) visit(label, frames->second);
    }
  };
  for (const CallNode& node : job.tree) {
    if (is_kernel(node.kind) || node.kind == Kind::region) visit_sites(node.label, node.sites);
  }
  for (const auto& [name, use] : job.views) visit_sites(name, use.sites);
}

/// A run may use an overload of `par_for`, or the `par_for_outer` beside it, for one label only. A
/// line that the wrapper's own callers reach is no overload: it is a kernel of the same function.
bool is_variant_of_wrapper(const Traffic& traffic, const std::vector<const Traffic*>& wrappers) {
  const auto has_name = [&](const Traffic* wrapper) {
    return starts_with(traffic.function, wrapper->function) &&
           !contains(wrapper->function, "operator");
  };
  const auto has_caller = [&](const Traffic* wrapper) {
    return traffic.shares_a_caller_with(*wrapper);
  };
  return std::any_of(wrappers.begin(), wrappers.end(), has_name) &&
         std::none_of(wrappers.begin(), wrappers.end(), has_caller);
}

std::set<Place> wrappers_among(const std::map<Place, Traffic>& traffic_by_place) {
  std::set<Place> wrappers;
  std::map<std::string_view, std::vector<const Traffic*>> wrappers_by_file;
  for (const auto& [place, traffic] : traffic_by_place) {
    if (!traffic.has_labels_chosen_by_callers()) continue;
    wrappers.insert(place);
    if (place.second > 0) wrappers_by_file[place.first].push_back(&traffic);
  }
  for (const auto& [place, traffic] : traffic_by_place) {
    if (is_variant_of_wrapper(traffic, wrappers_by_file[place.first])) wrappers.insert(place);
  }
  return wrappers;
}

}  // namespace

Place place_of(const SourceLine& frame) {
  return frame.file.empty() ? Place(frame.function, 0) : Place(frame.file, frame.line);
}

// Each round looks past the wrappers that the rounds before it have found.
ThinWrappers::ThinWrappers(const Measurements& job) {
  for (std::size_t round = 0; round < most_nested_wrappers; ++round) {
    std::map<Place, Traffic> traffic_by_place;
    for_each_labelled_stack(job, [&](std::string_view label, const auto& frames) {
      const std::size_t own = users_frame(frames);
      Caller caller;
      for (std::size_t above = own + 1; above < frames.size(); ++above)
        caller.emplace_back(place_of(frames[above]), frames[above].offset);
      Traffic& traffic = traffic_by_place[place_of(frames[own])];
      traffic.function = frames[own].function;
      traffic.labels_by_caller[caller].insert(label);
    });
    const std::size_t known = places_.size();
    places_.merge(wrappers_among(traffic_by_place));
    if (places_.size() == known) break;
  }
}

std::size_t ThinWrappers::users_frame(const std::vector<SourceLine>& frames) const {
  std::size_t index = 0;
  while (index + 1 < frames.size() && places_.count(place_of(frames[index])) > 0) ++index;
  return index;
}

}  // namespace kp
