#include "record/snapshot.hpp"

#include <algorithm>
#include <tuple>

#include "model/call_tree_builder.hpp"

namespace kp {
namespace {

/// Joins the threads' trees into one.
class ProfileBuilder {
 public:
  ProfileBuilder(const Snapshot& snapshot, std::uint8_t stage)
      : snapshot_(snapshot), stage_(stage), seconds_per_tick_(snapshot.end.seconds_per_tick()) {}

  Profile build() {
    for (const ThreadImage& thread : snapshot_.threads) add(thread);
    Profile profile;
    for (const auto& peak : snapshot_.family_peaks) profile.memory_families.push_back(space(peak));
    profile.seconds = static_cast<double>(snapshot_.end.ns) * 1e-9;
    profile.process_peak_kb = snapshot_.process_peak_kb;
    profile.tree = tree_.take();
    return profile;
  }

 private:
  void add(const ThreadImage& thread) {
    for (const OpenSpan& span : thread.open) is_inside_parent_[span.inner] = false;
    for (const auto& [span, end] : thread.ended_elsewhere) is_inside_parent_[span.inner] = true;

    for (const auto& [node, totals] : thread.totals) add(node, totals);
    for (const OpenSpan& span : thread.open) add(span, span.assumed_end(snapshot_.end.ticks));
    for (const auto& [span, end] : thread.ended_elsewhere) add(span, end);
  }

  void add(const OpenSpan& span, Ticks end) {
    Totals totals;
    totals.add_call(ticks_between(span.begin, end));
    add(span.node, totals);
  }

  void add(const Node* node, const Totals& totals) {
    if (node == nullptr || node->key.reach < stage_) return;
    const std::size_t index = place(*node);
    tree_[index].timing +=
        Timing{totals.calls, static_cast<double>(totals.ticks) * seconds_per_tick_,
               totals.squared_ticks * seconds_per_tick_ * seconds_per_tick_};
  }

  /// The profile's node for `node`, or for its children if it has none of its own.
  std::size_t place(const Node& node) {
    if (node.parent == nullptr) return 0;
    if (const auto known = places_.find(&node); known != places_.end()) return known->second;
    std::size_t index = 0;
    if (node.is_provisional) {
      index = place(is_inside_parent(node) ? *node.parent : *node.parent->parent);
    } else if (node.key.reach < stage_) {
      index = place(*node.parent);
    } else {
      index = tree_.child(place(*node.parent), node.key.kind, node.key.label->text);
    }
    places_.emplace(&node, index);
    return index;
  }

  bool is_inside_parent(const Node& provisional) const {
    const auto known = is_inside_parent_.find(&provisional);
    return known != is_inside_parent_.end() ? known->second : !provisional.parent->was_abandoned;
  }

  MemorySpace space(const MemoryLedger::Peak& peak) {
    MemorySpace space{peak.name, peak.bytes, {}};
    for (const MemoryLedger::Block& block : peak.blocks) {
      space.at_peak.push_back({block.label->text, block.bytes,
                               reinterpret_cast<std::uintptr_t>(block.pointer),
                               place(*block.made_in)});
    }
    std::sort(space.at_peak.begin(), space.at_peak.end(), [](const auto& a, const auto& b) {
      return std::tie(b.bytes, a.address) < std::tie(a.bytes, b.address);
    });
    return space;
  }

  const Snapshot& snapshot_;
  std::uint8_t stage_;
  double seconds_per_tick_;
  CallTreeBuilder tree_;
  std::unordered_map<const Node*, std::size_t> places_;
  std::unordered_map<const Node*, bool> is_inside_parent_;
};

}  // namespace

Profile Snapshot::profile(std::uint8_t stage) const { return ProfileBuilder(*this, stage).build(); }

}  // namespace kp
