#include "record/memory_ledger.hpp"

#include <algorithm>

#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

/// For a few bytes, a loop is quicker than the call of `memcmp`.
bool has_same_bytes(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         std::equal(left.begin(), left.end(), right.begin(), std::equal_to<>());
}

}  // namespace

void MemoryLedger::Account::add(const Block& block) {
  live_bytes += block.bytes;
  if (live_bytes <= peak_bytes) return;
  peak_bytes = live_bytes;
  peak_serial = block.serial;
  freed_since_peak.clear();
}

void MemoryLedger::Account::remove(const Block& block, bool keeps_blocks) {
  live_bytes -= block.bytes;
  if (keeps_blocks && block.serial <= peak_serial) freed_since_peak.push_back(block);
}

void MemoryLedger::add(Space& space, const Block& block, Ticks when) {
  space.own.add(block);
  space.family->add(block);
  if (clock_ == nullptr) return;
  if (when == 0) when = clock_->now();
  space.timeline.add({when, space.own.live_bytes});
  if (space.own.peak_serial == block.serial) {
    space.peak_when = when;
    space.peak_in = block.made_in;
  }
  ViewCount& view = views_[block.label];
  view.label = block.label;
  ++view.allocations;
  view.bytes += block.bytes;
  view.most_live = std::max(view.most_live, ++view.live);
}

void MemoryLedger::remove(Space& space, const Block& block, Ticks when) {
  space.own.remove(block, clock_ != nullptr);
  space.family->remove(block, true);
  if (clock_ == nullptr) return;
  space.timeline.add({when != 0 ? when : clock_->now(), space.own.live_bytes});
  --views_[block.label].live;
}

MemoryLedger::Space& MemoryLedger::space_named(std::string_view name) {
  if (last_space_ == nullptr || !has_same_bytes(last_space_->first, name)) switch_to_space(name);
  return last_space_->second;
}

[[gnu::noinline]] void MemoryLedger::switch_to_space(std::string_view name) {
  auto space = spaces_.find(name);
  if (space == spaces_.end()) {
    Account& family = families_[std::string(space_family(name))];
    space = spaces_.try_emplace(std::string(name)).first;
    space->second.family = &family;
  }
  last_space_ = &*space;
}

[[gnu::flatten, gnu::hot]] void MemoryLedger::allocate(MemoryEvent& event, const Label* label,
                                                       const Node* made_in, Ticks when) {
  Space& space = space_named(event.space);
  event.matched = event.pointer != nullptr;
  if (event.matched) {
    const auto [entry, is_new] = space.live.try_emplace(event.pointer);
    Block& block = entry.value();
    if (!is_new) {
      repairs_.note(Repair::address_reused, block.label != nullptr ? block.label->text : "");
      remove(space, block, when);
    }
    block = {label, made_in, event.pointer, event.bytes, ++allocations_};
    add(space, block, when);
  }
  event.live_bytes = space.own.live_bytes;
  event.peak_bytes = space.own.peak_bytes;
}

[[gnu::flatten, gnu::hot]] void MemoryLedger::free(MemoryEvent& event, Ticks when) {
  Space& space = space_named(event.space);
  const auto entry = space.live.find(event.pointer);
  event.matched = entry != space.live.end();
  if (event.matched) {
    remove(space, entry->second, when);
    space.live.erase(event.pointer);  // Erasing by iterator would search for the next entry.
  } else if (event.pointer != nullptr && !is_kokkos_scratch(event.label) &&
             event.label != unlabelled_allocation) {
    repairs_.note(Repair::unknown_free, name_or_unnamed(event.label));
  }
  event.live_bytes = space.own.live_bytes;
  event.peak_bytes = space.own.peak_bytes;
}

void MemoryLedger::Space::add_live_at_peak(const Account& account, Peak& peak) const {
  for (const auto& [address, block] : live) {
    if (block.serial <= account.peak_serial) peak.blocks.push_back(block);
  }
}

MemoryLedger::Image MemoryLedger::image() const {
  Image image;
  image.views.reserve(views_.size());
  for (const auto& [label, count] : views_) image.views.push_back(count);
  for (const auto& [name, family] : families_) {
    Peak& peak =
        image.families.emplace_back(Peak{name, family.peak_bytes, family.freed_since_peak});
    for (const auto& [space_name, space] : spaces_) {
      if (space.family == &family) space.add_live_at_peak(family, peak);
    }
  }
  if (clock_ == nullptr) return image;
  for (const auto& [name, space] : spaces_) {
    SpaceImage& copy = image.spaces.emplace_back(
        SpaceImage{{name, space.own.peak_bytes, space.own.freed_since_peak},
                   space.peak_when,
                   space.peak_in,
                   {},
                   space.timeline.points()});
    space.add_live_at_peak(space.own, copy.peak);
    for (const auto& [address, block] : space.live) copy.live.push_back(block);
  }
  return image;
}

}  // namespace kp
