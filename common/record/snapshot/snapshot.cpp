#include "record/snapshot/snapshot.hpp"

#include <algorithm>
#include <unordered_set>

#include "kokkos/names.hpp"
#include "record/burst_ledger.hpp"
#include "record/snapshot/memory_snapshot.hpp"

namespace kp {
namespace {

/// Joins the threads' trees into one.
class ProfileBuilder {
 public:
  ProfileBuilder(const Snapshot& snapshot, std::uint8_t selectors_before, bool with_device_times)
      : snapshot_(snapshot),
        selectors_before_(selectors_before),
        with_device_times_(with_device_times),
        seconds_per_tick_(snapshot.end.seconds_per_tick()) {}

  Profile build() {
    std::size_t nodes = limits::region_depth;  // Room for those that have no call yet.
    for (const ThreadImage& thread : snapshot_.threads) nodes += thread.nodes.size();
    tree_.reserve(nodes);
    for (const ThreadImage& thread : snapshot_.threads) add(thread);
    MemoryProfileBuilder memory(snapshot_.memory,
                                [&](const Node& node) { return place_within(node); });
    Profile profile;
    if (with_device_times_) add(snapshot_.devices, profile);
    profile.seconds = static_cast<double>(snapshot_.end.ns) * 1e-9;
    add_accounts();
    profile.process_peak_kb = snapshot_.process_peak_kb;
    profile.tree = tree_.take();
    profile.metrics = snapshot_.metrics;
    profile.run = snapshot_.run;
    profile.run.metadata = snapshot_.annotations.metadata;
    profile.sections = snapshot_.annotations.sections;
    profile.dual_views = snapshot_.annotations.dual_views;
    profile.repairs = snapshot_.repairs;
    if (const auto& notes = snapshot_.devices.notes; with_device_times_)
      profile.repairs.insert(profile.repairs.end(), notes.begin(), notes.end());
    if (selectors_before_ > 0)
      profile.repairs.push_back(
          {"selected-kernels", 1, "a filter or sampler chose which kernels were counted"});
    std::move(memory).add_to(profile, seconds_per_tick_);
    finish_accounts(profile);
    return profile;
  }

 private:
  bool is_shown(const SpanKey& key) const {
    return key.traits.selectors_passed >= selectors_before_;
  }

  bool has_estimates() const { return snapshot_.devices.bursts.count > 0; }

  void add_accounts() {
    const AccountsImage& accounts = snapshot_.accounts;
    for (const auto& [node, slices] : accounts.slices) {
      if (!is_shown(node->key)) continue;
      Slices of_host = slices;
      const auto on_gpu = snapshot_.devices.of_kokkos.find(node);
      if (with_device_times_ && on_gpu != snapshot_.devices.of_kokkos.end()) {
        if (has_estimates()) {
          of_host += gpu_slices_of_calls(slices, on_gpu->second.slices);
        } else if (is_kernel(node->key.traits.kind)) {
          // The host can be a thousand launches ahead, so a call counts when the GPU has run it.
          of_host.erase(Sliced::calls);
        }
      }
      tree_[place(*node)].slices += of_host;
    }
    for (const auto& [node, ns] : accounts.core_wait_ns) {
      const std::size_t index =
          node->parent == nullptr ? 0 : place_called(place_parent(*node->parent), *node);
      tree_[index].metrics.add(metric::core_wait_seconds, static_cast<double>(ns) * 1e-9);
    }
    const PlaceNode place_node = [&](const Node& node) { return place(node); };
    add_host_leaves(accounts.leaves, place_node, tree_);
    if (!with_device_times_) return;
    tree_[0].slices += snapshot_.devices.busy_slices;
    if (!accounts.follows_starter) return;  // Only that thread is looked at.
    for (const auto& [node, idle] : snapshot_.devices.idle) idle_.emplace_back(place(*node), &idle);
  }

  void finish_accounts(Profile& profile) const {
    const AccountsImage& accounts = snapshot_.accounts;
    profile.accounting = accounts.accounting;
    profile.code = accounts.code;
    profile.repairs.insert(profile.repairs.end(), accounts.failures.begin(),
                           accounts.failures.end());
    for (const MemoryLedger::ViewCount& view : snapshot_.memory.views) {
      if (const auto found = accounts.sites.find(view.label); found != accounts.sites.end())
        profile.views[std::string(name_or_unnamed(view.label->text))].sites += found->second;
    }
    for (const auto& [label, costs] : accounts.allocation_costs)
      profile.views[std::string(name_or_unnamed(label->text))] += costs;
    profile.hardware = accounts.hardware;
    profile.hardware += snapshot_.devices.hardware;
    if (CallbackCost& cost = profile.accounting.callback_cost; cost.callbacks > 0) {
      for (const CallNode& node : profile.tree)
        cost.fences += node.kind == Kind::fence ? node.timing.calls : 0;
    }
    if (!idle_.empty()) add_gpu_idle(idle_, profile);
    fit_to_totals(profile);
  }

  /// A call that began under an unconfirmed node has its backtrace there, and not where it moved.
  void add_sites(const Node& node, CallNode& target) {
    const SiteLedger::Image& sites = snapshot_.accounts.sites;
    if (const auto own = sites.find(&node); own != sites.end()) {
      if (nodes_with_sites_.insert(&node).second) target.sites += own->second;
    } else if (const auto moved = snapshot_.accounts.moved_sites.find(node.key.label);
               moved != snapshot_.accounts.moved_sites.end()) {
      target.sites += moved->second;
    }
  }

  void add(const ThreadImage& thread) {
    const std::optional<std::size_t>& followed = snapshot_.accounts.followed_thread;
    is_other_thread_ = followed && &thread != &snapshot_.threads[*followed];
    for (const OpenSpan& span : thread.open) still_open_.insert({span.node, span.node_if_nested});
    for (const auto& [span, end] : thread.ended_elsewhere)
      confirmed_parents_[span.unconfirmed] = span.node;

    for (auto image = thread.nodes.rbegin(); image != thread.nodes.rend(); ++image) add(*image);
    for (const OpenSpan& span : thread.open) add(span, span.assumed_end(snapshot_.end.ticks));
    for (const auto& [span, end] : thread.ended_elsewhere) add(span, end);
    for (const MetricTotal& total : thread.metrics) {
      const Node& node = *total.node;
      const std::size_t index =
          node.parent == nullptr ? 0 : place_called(place_within(*node.parent), node);
      tree_[index].metrics.add(total.key, total.amount.get());
    }
  }

  void add(const OpenSpan& span, Ticks end) {
    Timing timing =
        Timing::of_call(static_cast<double>(ticks_between(span.begin, end)) * seconds_per_tick_);
    if (!snapshot_.detailed || !has_durations(span.traits)) timing.durations = {};
    add(span.node, std::move(timing), span.kind() == Kind::copy ? span.bytes.get() : 0);
  }

  void add(const NodeImage& image) {
    const NodeTotals& totals = image.totals;
    add(image.node,
        {totals.calls, static_cast<double>(totals.ticks) * seconds_per_tick_,
         totals.squared_ticks * seconds_per_tick_ * seconds_per_tick_,
         image.durations.in_seconds(seconds_per_tick_)},
        totals.bytes);
  }

  void add(const Node* node, Timing timing, std::uint64_t bytes) {
    if (node == nullptr || !is_shown(node->key)) return;
    CallNode& target = tree_[place(*node)];
    add_sites(*node, target);
    if (node->key.traits.part == SpanPart::continuation) timing.calls = 0;
    if (node->key.traits.part == SpanPart::launch && with_device_times_) {
      target.metrics.add(metric::launch_seconds, timing.seconds);
      timing = {timing.calls, timing.seconds};  // The GPU will say how long each call took.
    }
    target.timing += timing;
    target.metrics.add(target.kind == Kind::mpi ? metric::reduced_values : metric::bytes, bytes);
    if (is_other_thread_) target.metrics.add(metric::other_threads_seconds, timing.seconds);
  }

  static void add_gpu_work(const DeviceLedger::NodeTime& time, CallNode& target) {
    target.metrics.add(metric::gpu_seconds, time.timing.seconds);
    target.metrics += time.metrics;
    target.shapes += time.shapes;
  }

  void add(const DeviceLedger::Image& devices, Profile& profile) {
    for (const auto& [node, time] : devices.of_kokkos) {
      if (!is_shown(node->key)) continue;
      CallNode& target = tree_[place(*node)];
      add_gpu_work(time, target);
      if (!has_estimates()) target.slices += time.slices;
      if (target.kind == Kind::copy) continue;
      // The host has counted the calls, with those that launched nothing.
      target.timing += {0, 0, time.timing.squared_seconds, time.timing.durations};
      // In mid-run, a call whose time is not known yet must not lower the mean.
      target.timing.calls -= std::min(target.timing.calls, time.waiting_calls);
    }
    for (const auto& [where, time] : devices.external) {
      const Timing& timing = time.timing;
      const auto& [node, name] = where;
      const std::size_t parent = node != nullptr ? place_within(*node) : 0;
      CallNode& target = tree_[tree_.child(parent, Kind::external, name->text)];
      target.timing += {timing.calls, 0, timing.squared_seconds, timing.durations};
      add_gpu_work(time, target);
      target.slices += time.slices;
    }
    profile.devices = devices.use;
    profile.gpu_bursts = devices.bursts;
    profile.gpu_counts = devices.counts;
  }

  /// The profile's node for `node`, or for its children if it has none of its own.
  std::size_t place(const Node& node) {
    if (node.parent == nullptr) return 0;
    if (!node.is_unconfirmed) return place_below(place_parent(*node.parent), node.key);
    const auto confirmed = confirmed_parents_.find(&node);
    return place_parent(confirmed != confirmed_parents_.end() ? *confirmed->second : *node.parent);
  }

  /// As `place`, but remembered. Most nodes are leaves, for which that would only take memory.
  std::size_t place_parent(const Node& node) {
    if (node.key.traits.kind == Kind::mpi) return place_parent(*node.parent);  // It is a leaf.
    if (const auto known = parent_places_.find(&node); known != parent_places_.end())
      return known->second;
    const std::size_t index = place(node);
    return parent_places_[&node] = index;
  }

  /// For what happened at a `SpanStack::position`. That is not a kernel's if it may have thrown.
  std::size_t place_within(const Node& node) {
    if (node.parent == nullptr) return 0;
    if (node.key.traits.kind == Kind::mpi) return place_within(*node.parent);
    if (const auto known = places_within_.find(&node); known != places_within_.end())
      return known->second;
    const bool may_have_thrown = node.key.traits.kind != Kind::region &&
                                 (node.was_abandoned || still_open_.count(&node) > 0);
    const std::size_t outer = place_within(*node.parent);
    return places_within_[&node] = may_have_thrown ? outer : place_called(outer, node);
  }

  /// A node with a mark of waste and no calls is one that a copy left when it lost its mark.
  std::size_t place_called(std::size_t outer, const Node& node) {
    SpanKey key = node.key;
    if (node.totals.calls == 0 && still_open_.count(&node) == 0) key.traits.waste = Waste::none;
    return place_below(outer, key);
  }

  std::size_t place_below(std::size_t outer, const SpanKey& key) {
    const SpanTraits traits = key.traits;
    if (!is_shown(key)) return outer;
    return tree_.child(outer, traits.kind, key.label->text, traits.waste);
  }

  const Snapshot& snapshot_;
  std::uint8_t selectors_before_;
  bool with_device_times_;
  double seconds_per_tick_;
  bool is_other_thread_ = false;  ///< Of the thread that is being added.
  CallTreeBuilder tree_;
  std::unordered_map<const Node*, std::size_t> parent_places_;
  std::unordered_map<const Node*, std::size_t> places_within_;
  std::unordered_map<const Node*, const Node*> confirmed_parents_;  ///< Of unconfirmed nodes.
  std::unordered_set<const Node*> still_open_;
  std::unordered_set<const Node*> nodes_with_sites_;
  std::vector<std::pair<std::size_t, const IdleLedger::Idle*>> idle_;
};

}  // namespace

std::vector<OpenWork> Snapshot::open_work() const {
  std::vector<OpenWork> work;
  std::uint64_t number = 0;
  // Both lists have the newest first.
  for (auto thread = threads.rbegin(); thread != threads.rend(); ++thread, ++number) {
    for (auto span = thread->open.rbegin(); span != thread->open.rend(); ++span) {
      if (span->is_detached()) continue;
      const auto ticks = static_cast<double>(ticks_between(span->begin, end.ticks));
      work.push_back({number, span->kind(),
                      report_name({0, span->kind(), span->key().label->text, {}}),
                      ticks * end.seconds_per_tick()});
    }
  }
  return work;
}

Profile Snapshot::profile(std::uint8_t selectors_before, bool with_device_times) const {
  return ProfileBuilder(*this, selectors_before, with_device_times).build();
}

}  // namespace kp
