#include "record/host_ledger.hpp"

namespace kp {

void HostLedger::add_gap(const Node* region, ThreadUsage::Gap gap, Period period) {
  if (gap.blocked_ns > 0)
    add(region, Kind::blocked, leaf_label::blocked, static_cast<double>(gap.blocked_ns) * 1e-9,
        period);
  if (gap.waiting_ns > 0) {
    add(region, Kind::function, leaf_label::waiting_for_core,
        static_cast<double>(gap.waiting_ns) * 1e-9, period);
  }
}

void HostLedger::add_samples(const Node* region, const std::string& function, double seconds,
                             Period period) {
  add(region, Kind::function, function.empty() ? leaf_label::other_functions : function, seconds,
      period);
}

/// Past the limit, a new function loses first its region, and then its name.
void HostLedger::add(const Node* node, Kind leaf_kind, std::string_view name, double seconds,
                     Period period) {
  Key key(node, leaf_kind, name);
  auto& [region, kind, label] = key;
  if (kind == Kind::function && leaves_.count(key) == 0) {
    if (function_leaves_ >= limits::sampled_functions) region = nullptr;
    if (function_leaves_ >= 2 * limits::sampled_functions && leaves_.count(key) == 0)
      label = leaf_label::other_functions;
    function_leaves_ += 1 - leaves_.count(key);
  }
  const bool is_sliced = region == nullptr || region->number < limits::sliced_paths;
  Leaf& leaf = leaves_[std::move(key)];
  leaf.seconds += seconds;
  if (is_sliced) leaf.slices.add(Sliced::seconds, seconds, period);
}

void HostLedger::collect(ThreadSampler& sampler) {
  sampler.drain([&](std::uintptr_t address) {
    const bool has_room =
        unplaced_.size() < limits::sampled_addresses || unplaced_.count(address) > 0;
    ++unplaced_[has_room ? address : 0];
  });
}

}  // namespace kp
