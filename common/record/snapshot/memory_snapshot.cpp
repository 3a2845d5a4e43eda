#include "record/snapshot/memory_snapshot.hpp"

#include <algorithm>
#include <tuple>

#include "kokkos/kokkos_labels.hpp"
#include "kokkos/metadata.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

std::vector<ViewBytes> by_name(const std::vector<MemoryLedger::Block>& blocks) {
  std::map<std::string_view, ViewBytes> views;
  for (const MemoryLedger::Block& block : blocks) {
    ViewBytes& view = views[name_or_unnamed(block.label->text)];
    ++view.allocations;
    view.bytes += block.bytes;
  }
  std::vector<ViewBytes> sorted;
  sorted.reserve(views.size());
  for (const auto& [name, view] : views)
    sorted.push_back({std::string(name), view.allocations, view.bytes});
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const ViewBytes& a, const ViewBytes& b) { return a.bytes > b.bytes; });
  return sorted;
}

std::vector<std::string> regions_around(const CallTree& tree, std::size_t index) {
  std::vector<std::string> regions;
  for (; index != 0; index = tree[index].parent) {
    if (tree[index].kind == Kind::region) regions.push_back(display_name(tree[index].label));
  }
  std::reverse(regions.begin(), regions.end());
  return regions;
}

void add_view_kernels(Profile& profile) {
  for (const CallNode& node : profile.tree) {
    const auto kernel = is_kernel(node.kind) ? ViewKernel::parse(node.label) : std::nullopt;
    if (!kernel) continue;
    ViewUse& use = profile.views[std::string(name_or_unnamed(kernel->view))];
    if (!kernel->destroys) use.initializations += node.timing.calls;
    (kernel->destroys ? use.destruction_seconds : use.initialization_seconds) +=
        node.work_seconds();
  }
}

}  // namespace

MemoryProfileBuilder::MemoryProfileBuilder(const MemoryLedger::Image& ledger,
                                           const PlaceNode& place)
    : ledger_(ledger) {
  for (const MemoryLedger::Peak& peak : ledger.families) {
    MemoryFamily& family = families_.emplace_back(MemoryFamily{peak.name, peak.bytes, {}});
    for (const MemoryLedger::Block& block : peak.blocks) {
      family.at_peak.push_back({block.label->text, block.bytes,
                                reinterpret_cast<std::uintptr_t>(block.pointer),
                                place(*block.made_in)});
    }
    std::sort(family.at_peak.begin(), family.at_peak.end(), [](const auto& a, const auto& b) {
      return std::tie(b.bytes, a.address) < std::tie(a.bytes, b.address);
    });
  }
  for (const MemoryLedger::SpaceImage& space : ledger.spaces) {
    peak_nodes_.push_back(space.peak_in != nullptr ? place(*space.peak_in) : 0);
  }
}

void MemoryProfileBuilder::add_to(Profile& profile, double seconds_per_tick) && {
  profile.memory_families = std::move(families_);
  const bool unlabelled_is_scratch = may_have_unlabelled_scratch(profile.run.metadata);
  const auto is_scratch = [&](const ViewBytes& view) {
    return is_kokkos_scratch(view.name) ||
           (unlabelled_is_scratch && view.name == unlabelled_allocation);
  };
  for (const MemoryLedger::SpaceImage& image : ledger_.spaces) {
    MemorySpace space;
    space.name = image.peak.name;
    space.peak_bytes = image.peak.bytes;
    space.peak_seconds = static_cast<double>(image.peak_when) * seconds_per_tick;
    space.peak_regions = regions_around(profile.tree, peak_nodes_[profile.memory.size()]);
    space.at_peak = by_name(image.peak.blocks);
    space.leaked = by_name(image.live);
    space.leaked.erase(std::remove_if(space.leaked.begin(), space.leaked.end(), is_scratch),
                       space.leaked.end());
    for (const auto point : image.timeline)
      space.timeline.push_back({static_cast<double>(point.when) * seconds_per_tick, point.bytes});
    profile.memory.push_back(std::move(space));
  }

  for (const MemoryLedger::ViewCount& count : ledger_.views) {
    profile.views[std::string(name_or_unnamed(count.label->text))] +=
        {count.allocations, count.allocations - count.most_live, count.bytes};
  }
  if (!ledger_.spaces.empty()) add_view_kernels(profile);
}

}  // namespace kp
