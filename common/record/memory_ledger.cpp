#include "record/memory_ledger.hpp"

#include "model/names.hpp"

namespace kp {

void MemoryLedger::Account::add(const Block& block) {
  live_bytes += block.bytes;
  if (live_bytes <= peak_bytes) return;
  peak_bytes = live_bytes;
  peak_serial = block.serial;
  freed_since_peak.clear();
}

void MemoryLedger::Account::remove(const Block& block) {
  live_bytes -= block.bytes;
  if (block.serial <= peak_serial) freed_since_peak.push_back(block);
}

void MemoryLedger::Space::remove(const Block& block) {
  own.remove(block);
  family->remove(block);
}

MemoryLedger::Space& MemoryLedger::space_named(std::string_view name) {
  if (const auto known = spaces_.find(name); known != spaces_.end()) return known->second;
  Account& family = families_[std::string(space_family(name))];
  return spaces_.emplace(name, Space{{}, &family, {}}).first->second;
}

void MemoryLedger::allocate(MemoryEvent& event, const Label* label, const Node* made_in) {
  Space& space = space_named(event.space);
  event.matched = event.pointer != nullptr;
  if (event.matched) {
    const auto [entry, is_new] = space.live.try_emplace(event.pointer);
    Block& block = entry->second;
    if (!is_new) {
      repairs_.note(Repair::address_reused, block.label != nullptr ? block.label->text : "");
      space.remove(block);
    }
    block = {label, made_in, event.pointer, event.bytes, ++allocations_};
    space.own.add(block);
    space.family->add(block);
  }
  event.live_bytes = space.own.live_bytes;
  event.peak_bytes = space.own.peak_bytes;
}

void MemoryLedger::free(MemoryEvent& event) {
  Space& space = space_named(event.space);
  const auto entry = space.live.find(event.pointer);
  event.matched = entry != space.live.end();
  if (event.matched) {
    space.remove(entry->second);
    space.live.erase(entry);
  } else if (event.pointer != nullptr && !is_kokkos_scratch(event.label)) {
    repairs_.note(Repair::unknown_free, name_or_unnamed(event.label));
  }
  event.live_bytes = space.own.live_bytes;
  event.peak_bytes = space.own.peak_bytes;
}

std::vector<MemoryLedger::Peak> MemoryLedger::family_peaks() const {
  std::vector<Peak> peaks;
  for (const auto& [name, family] : families_) {
    Peak& peak = peaks.emplace_back(Peak{name, family.peak_bytes, family.freed_since_peak});
    for (const auto& [space_name, space] : spaces_) {
      if (space.family != &family) continue;
      for (const auto& [pointer, block] : space.live) {
        if (block.serial <= family.peak_serial) peak.blocks.push_back(block);
      }
    }
  }
  return peaks;
}

}  // namespace kp
