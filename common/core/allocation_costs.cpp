#include "core/allocation_costs.hpp"

#include "base/system/kept_errno.hpp"

namespace kp {

void AllocationCosts::see_large_block(const MemoryEvent& event, const Label* label) {
  constexpr int pages_looked_at = 8;
  const KeptErrno kept_errno;
  // `malloc` hands out a freed block again if it can, and its pages are then still there.
  if (!event.is_free && resident_share(event.pointer, event.bytes, 1) > 0) return;
  const std::lock_guard lock(mutex_);
  is_changing_ = true;
  if (!event.is_free) {
    fresh_blocks_[event.pointer] = {label, event.bytes};
    views_[label].fresh_bytes += event.bytes;
  } else if (const auto block = fresh_blocks_.extract(event.pointer)) {
    const auto [view, bytes] = block.mapped();
    const double unused = 1 - resident_share(event.pointer, bytes, pages_looked_at);
    views_[view].fresh_bytes -= static_cast<std::uint64_t>(unused * static_cast<double>(bytes));
  }
  is_changing_ = false;
}

void AllocationCosts::add_driver_time(const Label& label, std::uint64_t ns) {
  const std::lock_guard lock(mutex_);
  is_changing_ = true;
  // The free takes about as long. It cannot be timed, since it also waits for the GPU's work.
  views_[&label].allocator_seconds += 2e-9 * static_cast<double>(ns);
  is_changing_ = false;
}

std::unordered_map<const Label*, ViewUse> AllocationCosts::image() {
  constexpr std::uint64_t bytes_worth_a_trial = std::uint64_t{32} << 20U;
  const std::lock_guard lock(mutex_);
  if (is_changing_) return {};
  std::unordered_map<const Label*, ViewUse> views = views_;
  for (auto& [label, use] : views) {
    if (!cost_ && use.fresh_bytes >= bytes_worth_a_trial) cost_ = time_fresh_memory();
  }
  const FreshMemoryCost per_byte = cost_.value_or(FreshMemoryCost{});
  for (auto& [label, use] : views) {
    use.page_fault_seconds = per_byte.page_faults * static_cast<double>(use.fresh_bytes);
    use.allocator_seconds += per_byte.unmapping * static_cast<double>(use.fresh_bytes);
  }
  return views;
}

}  // namespace kp
