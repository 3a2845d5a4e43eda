#pragma once

#include <unordered_map>
#include <vector>

#include "model/profile.hpp"
#include "record/host_ledger.hpp"
#include "record/idle_ledger.hpp"
#include "record/site_ledger.hpp"
#include "record/snapshot/memory_snapshot.hpp"

namespace kp {

/// A copy of what the profile records beyond Kokkos's events.
struct AccountsImage {
  Accounting accounting;
  std::vector<std::pair<const Node*, Slices>> slices;  ///< Of nodes that have calls, or are open.
  /// The one that the budget follows, in the snapshot's list. The leaves are its alone.
  std::optional<std::size_t> followed_thread;
  bool follows_starter = false;
  HostLedger::Leaves leaves;
  std::unordered_map<const Node*, std::uint64_t> core_wait_ns;  ///< Empty unless all are known.
  SiteLedger::Image sites;
  SiteLedger::Image moved_sites;  ///< Those of the nodes without calls, by their `Label`.
  std::unordered_map<const Label*, ViewUse> allocation_costs;
  Hardware hardware;
  CodeTable code;
  std::vector<RepairNote> failures;
};

void add_host_leaves(const HostLedger::Leaves& leaves, const PlaceNode& place,
                     CallTreeBuilder& tree);

/// `idle` has the index in the profile's tree of each of its nodes.
void add_gpu_idle(const std::vector<std::pair<std::size_t, const IdleLedger::Idle*>>& idle,
                  Profile& profile);

/// The last step. Slices and sites were noted while calls could still move to another node, so this
/// keeps their shares, and makes them add up to each node's totals.
void fit_to_totals(Profile& profile);

}  // namespace kp
