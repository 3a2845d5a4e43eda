#include "core/span_dispatcher.hpp"

#include <utility>

#include "core/tools_state.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"
#include "tool-support/timelines/timeline.hpp"

namespace kp {

SpanDispatcher::SpanDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads,
                               Fencer& fencer)
    : chain_(chain),
      recorder_(recorder),
      threads_(threads),
      fencer_(fencer),
      last_stage_(static_cast<std::uint8_t>(chain.selectors().size())),
      routes_(last_stage_ + 1U),
      clock_(chain.listeners(topic::spans, last_stage_).empty() ? Clock::Unit::cheapest
                                                                : Clock::Unit::nanoseconds) {
  for (std::size_t reach = 0; reach < routes_.size(); ++reach) {
    for (std::size_t kind = 0; kind < routes_[reach].size(); ++kind) {
      const Topics topic = topic_of(static_cast<Kind>(kind));
      Route& route = routes_[reach].at(kind);
      route = {chain.records(topic, reach), fencer.rule(chain, topic, reach),
               chain.listeners(topic, reach)};
      route.has_only_timelines =
          std::all_of(route.listeners.begin(), route.listeners.end(),
                      [](const LoadedTool* loaded) { return loaded->timeline != nullptr; });
      if (route.recorded || !route.listeners.empty()) tracked_ |= topic;
      // To be safe, a fence must know of every running kernel.
      if (route.fence != FenceRule::never) tracked_ |= topic | topic::kernels;
    }
  }
  threads.set_clock(clock_);
  const Route& kernels = route_of({Kind::parallel_for});
  kernels_are_only_recorded_ = last_stage_ == 0 && kernels.recorded && kernels.listeners.empty();
  if (last_stage_ == 0 && kernels.has_only_timelines) timelines_ = kernels.listeners;
  kernels_are_recorded_ = kernels.recorded;
  kernel_fences_ = kernels.fence;
  for (const LoadedTool& loaded : chain.tools()) {
    if (loaded.foreign != nullptr) tracked_ |= topic::kernels;  // It may fence on its own.
  }
}

bool SpanDispatcher::begin_traced_kernel(ThreadState& thread, Kind kind, const char* label,
                                         std::uint32_t device, std::uint64_t& id) {
  if (!kernels_are_only_traced() || !fencer_.knows(device)) return false;
  if (kernels_are_recorded_) return open_usual_kernel(thread, kind, label, device, id);
  if (!thread.spans.is_ready_for_launch()) return false;
  const SpanKey key{&thread.labels.next(label), {kind, 0, Waste::none, fencer_.extent_on(device)}};
  threads_.set_may_run_host_kernels(thread, true);
  id = thread.next_id();
  thread.spans.open_unrecorded_launch(key, id, device, clock_);
  return true;
}

bool SpanDispatcher::end_traced_kernel(ThreadState& thread, std::uint64_t id) {
  const OpenSpan* open = thread.spans.top();
  if (!kernels_are_only_traced() || open == nullptr || open->id != id ||
      thread.spans.needs_attention())
    return false;
  const Ticks end = clock_.now();
  thread.spans.close_top(*open, end);
  Span span = describe(*open);
  span.end_ns = std::max(span.begin.ns, end);
  for (LoadedTool* loaded : timelines_)
    loaded->call([&](Tool& /*tool*/) { loaded->timeline->end(span); });
  return true;
}

std::uint64_t SpanDispatcher::begin_kernel(ThreadState& thread, Kind kind, const char* label,
                                           std::uint32_t device) {
  if (!is_tracked(topic::kernels)) return 0;
  thread.spans.forget_detached_host_kernels();
  Opening kernel{{&thread.labels.next(label), {kind}}, label, device};
  kernel.key.traits.extent = fencer_.extent_on(device);
  if (recorder_.detailed) {
    attend(thread);
    const OpenSpan* around = thread.spans.top();
    const bool inside_copy = around != nullptr && around->kind() == Kind::copy;
    const bool is_part_of_outer = around != nullptr && is_kernel(around->kind()) &&
                                  is_part_of_kernel(label, around->label.get()->text);
    thread.waste.see_kernel(*kernel.key.label, inside_copy || is_part_of_outer);
    if (inside_copy && copies_entry_by_entry(label)) thread.spans.clear_waste_of_top();
  }
  if (last_stage_ > 0) kernel.key.traits.reach = reach_of(thread, kernel);
  // Without a fence, the next launch of this label may take the fast path, on any device.
  if (is_host_device(device) || !fencer_.is_due(route_of(kernel.key.traits).fence))
    threads_.set_may_run_host_kernels(thread, true);
  return open(thread, kernel);
}

std::uint64_t SpanDispatcher::begin_fence(ThreadState& thread, const char* label,
                                          std::uint32_t device) {
  if (!is_tracked(topic::fences) || fencer_.is_made_for_tools(label)) return 0;
  SpanKey key{&thread.labels.next(label), {Kind::fence, last_stage_}};
  if (recorder_.detailed) thread.waste.see_fence(key, device, thread.last_id);
  return open(thread, {key, label, device});
}

void SpanDispatcher::push_region(ThreadState& thread, const char* label) {
  if (!is_tracked(topic::regions)) return;
  attend(thread);
  const std::size_t depth = thread.spans.region_depth();
  if (depth >= limits::region_depth) {
    recorder_.repairs.note(Repair::too_deep, name_or_unnamed(label));
    label = limits::folded_regions_label.data();
  }
  if (depth > limits::region_depth) {
    ++thread.regions_past_limit;
    thread.spans.count_region_call();
    return;
  }
  open(thread, {{&thread.labels.next(label), {Kind::region, last_stage_}}, label});
}

void SpanDispatcher::pop_region(ThreadState& thread) {
  if (!is_tracked(topic::regions)) return;
  attend(thread);
  if (thread.regions_past_limit > 0) {
    --thread.regions_past_limit;
  } else if (const OpenSpan* region = thread.spans.innermost_region()) {
    thread.last_popped = region->label;
    close(thread, {region->id});
  } else if (!pop_region_of_another_thread(thread)) {
    const Label* last = thread.last_popped;
    recorder_.repairs.note(Repair::surplus_pop, last != nullptr ? name_or_unnamed(last->text) : "");
  }
}

/// A task can move to another thread between its push and its pop. A pop does not say which region
/// it means, so it is matched only if just one thread has regions open.
bool SpanDispatcher::pop_region_of_another_thread(ThreadState& thread) {
  ThreadState* owner = nullptr;
  OpenSpan region;
  for (ThreadState* other = threads_.newest(); other != nullptr; other = other->older) {
    if (other == &thread || other->spans.is_empty()) continue;
    const std::optional<OpenSpan> innermost = other->spans.find({std::nullopt, Kind::region});
    if (!innermost) continue;
    if (std::exchange(owner, other) != nullptr) return false;
    region = *innermost;
  }
  // The folded region stands for many, which only its own thread counts.
  if (owner == nullptr || region.key().label->text == limits::folded_regions_label) return false;
  if (!close_in(*owner, thread, {region.id})) return false;
  thread.last_popped = region.label;
  threads_.reuse_if_ended(*owner);
  return true;
}

void SpanDispatcher::begin_copy(ThreadState& thread, const Copy& copy) {
  if (!is_tracked(topic::copies)) return;
  CopyRoute{copy.to.space, copy.from.space, copy.to.label, copy.from.label}.encode(
      thread.copy_label);
  SpanKey key{&thread.labels.find(thread.copy_label), {Kind::copy, last_stage_}};
  if (recorder_.detailed) key.traits.waste = thread.waste.see_copy(copy);
  open(thread, {key, copy.to.label.data(), 0, &copy});
}

void SpanDispatcher::end_copy(ThreadState& thread) {
  if (is_tracked(topic::copies)) close(thread, {});
}

std::uint64_t SpanDispatcher::open(ThreadState& thread, const Opening& span) {
  attend(thread);
  const Route& route = route_of(span.key.traits);
  const bool fenced = fencer_.apply(route.fence);
  if (stopped_) return 0;  // Another thread has finalized during the fence.
  const std::uint64_t id = thread.next_id();
  // Listeners come first, so that their time is not the span's.
  if (!route.listeners.empty()) tell_begin(thread, span, id, fenced);
  const std::uint64_t bytes = span.copy != nullptr ? span.copy->bytes : 0;
  thread.spans.open(span.key, id, span.device, bytes, route.recorded, clock_);
  return id;
}

void SpanDispatcher::close(ThreadState& thread, const SpanStack::Query& query) {
  attend(thread);
  const OpenSpan* span = thread.spans.top();
  if (span == nullptr || !query.matches(*span)) return close_out_of_order(thread, query);
  const Route& route = route_of(span->traits);
  const Closing closing = read_end(*span, route);
  if (route.listeners.empty()) {
    thread.spans.close_top(*span, closing.end);
  } else {
    // Listeners must hear of one end, though another thread may finalize or pop this region too.
    auto lock = thread.spans.exclude_other_threads();
    if (stopped_ || thread.spans.posted_end_of(span->id) != nullptr) return;
    thread.spans.close_top(*span, closing.end);
    lock.unlock();
    tell_end(*span, closing, Ending::in_order);
  }
  // Fences that are due stay due, so each later launch goes through `begin_kernel`.
  if (is_kernel(span->kind()) && fencer_.is_due(route.fence) &&
      thread.spans.running_host_kernels() == 0)
    threads_.set_may_run_host_kernels(thread, false);
}

SpanDispatcher::Closing SpanDispatcher::read_end(const OpenSpan& span, const Route& route) {
  const bool fenced = fencer_.apply(route.fence, &span);
  return {clock_.now(), fenced};
}

void SpanDispatcher::close_out_of_order(ThreadState& thread, const SpanStack::Query& query) {
  if (close_in(thread, thread, query)) return;
  for (ThreadState* owner = threads_.newest(); owner != nullptr; owner = owner->older) {
    const bool may_own = !query.id || ThreadState::index_in(*query.id) == owner->index;
    if (owner != &thread && may_own && close_in(*owner, thread, query)) return;
  }
  recorder_.repairs.note(Repair::unknown_end);
}

bool SpanDispatcher::close_in(ThreadState& owner, const ThreadState& caller,
                              const SpanStack::Query& query) {
  while (const std::optional<OpenSpan> span = owner.spans.find(query)) {
    const Closing closing = read_end(*span, route_of(span->traits));
    auto lock = owner.spans.exclude_other_threads();
    if (stopped_) return true;
    if (&owner == &caller && owner.spans.posted_end_of(span->id) == nullptr) {
      owner.spans.close(span->id, closing.end);
    } else if (!owner.spans.post_end(span->id, closing.end)) {
      continue;  // A third thread has ended this span meanwhile.
    }
    lock.unlock();
    tell_end(*span, closing, Ending::out_of_order);
    return true;
  }
  return false;
}

[[gnu::noinline]] void SpanDispatcher::attend_slowly(ThreadState& thread) {
  for (const OpenSpan& span : thread.spans.attend()) report_unfinished(span, clock_.now());
}

void SpanDispatcher::report_unfinished(const OpenSpan& span, Ticks now) {
  const Label& label = *span.label;
  recorder_.repairs.note(
      span.kind() == Kind::region ? Repair::open_region : Repair::unfinished_operation,
      span.kind() == Kind::copy ? "copy to " + std::string(CopyRoute::of(label.text).to)
                                : display_name(FenceName::decode(label.text).label));
  tell_end(span, {span.assumed_end(now)}, Ending::unfinished);
}

Span SpanDispatcher::describe(const Opening& opening, Moment begin) {
  Span span;
  span.kind = opening.key.traits.kind;
  span.label = opening.label;
  span.label_id = opening.key.label->id;
  span.device = opening.device;
  span.begin = begin;
  span.copy = opening.copy;
  return span;
}

Span SpanDispatcher::describe(const OpenSpan& open) {
  const Label& label = *open.label;
  Span span;
  span.kind = open.kind();
  span.label = label.text;
  span.label_id = label.id;
  span.device = open.device;
  span.id = open.id;
  span.begin = {open.begin, ThreadState::index_in(span.id)};
  return span;
}

std::uint8_t SpanDispatcher::reach_of(const ThreadState& thread, const Opening& kernel) {
  const Span span = describe(kernel, {0, thread.index});
  std::uint8_t reach = 0;
  for (LoadedTool* loaded : chain_.selectors()) {
    bool admitted = true;
    loaded->call([&](Tool& /*tool*/) { admitted = loaded->selector->admits(span); });
    if (!admitted) break;
    ++reach;
  }
  return reach;
}

void SpanDispatcher::tell_begin(const ThreadState& thread, const Opening& opening, std::uint64_t id,
                                bool fenced) {
  const SpanKey& key = opening.key;
  // A timeline takes its times from the end, and needs here only what lies within the outer span.
  const OpenSpan* outer = thread.spans.top();
  if (outer != nullptr && is_kernel(outer->kind())) {
    for (LoadedTool* loaded : timelines_)
      loaded->call([&](Tool& tool) { tool.begin(describe(*outer)); });
  }
  const Ticks outer_begin = outer != nullptr ? outer->begin.get() : 0;
  const Ticks now = route_of(key.traits).has_only_timelines ? outer_begin : clock_.now();
  Span span = describe(opening, {now, thread.index});
  span.id = id;
  span.fenced = fenced;
  const NoFenceScope no_fence(key.traits.kind == Kind::fence);
  for (LoadedTool* listener : route_of(key.traits).listeners) {
    listener->call([&](Tool& tool) { tool.begin(span); });
  }
}

void SpanDispatcher::tell_end(const OpenSpan& open, Closing closing, Ending ending) {
  const SpanKey key = open.key();
  Span span = describe(open);
  span.ending = ending;
  span.end_ns = std::max(span.begin.ns, closing.end);
  span.fenced = closing.fenced;
  std::optional<Copy> copy;
  if (key.traits.kind == Kind::copy) {
    const CopyRoute route = CopyRoute::of(key.label->text);
    copy = Copy{{route.to_space, route.to}, {route.from_space, route.from}, open.bytes};
    span.label = route.to;
    span.copy = &*copy;
  }
  const NoFenceScope no_fence(key.traits.kind == Kind::fence);
  for (LoadedTool* listener : route_of(key.traits).listeners) {
    listener->call([&](Tool& tool) { tool.end(span); });
  }
}

}  // namespace kp
