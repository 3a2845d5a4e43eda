#include "core/span_dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "core/backlog.hpp"
#include "core/tools_state.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

template <void (Tool::*event)(const Span&)>
void tell_each(const std::vector<LoadedTool*>& listeners, const Span& span) {
  for (LoadedTool* listener : listeners) listener->call([&](Tool& tool) { (tool.*event)(span); });
}

template <void (Tool::*event)(const Span&)>
void tell(const std::vector<LoadedTool*>& listeners, const Span& span) {
  const NoFenceScope no_fence(span.kind == Kind::fence);
  tell_each<event>(listeners, span);
}

}  // namespace

SpanDispatcher::SpanDispatcher(ToolChain& chain, Recorder& recorder, ThreadRegistry& threads,
                               Fencer& fencer, SourceDispatcher& sources, Accountant& accountant)
    : chain_(chain),
      recorder_(recorder),
      threads_(threads),
      fencer_(fencer),
      sources_(sources),
      accountant_(accountant),
      selector_count_(static_cast<std::uint8_t>(chain.selectors().size())),
      routes_(selector_count_ + 1U),
      clock_(chain.listeners(topic::spans, selector_count_).empty() ? Clock::Unit::cheapest
                                                                    : Clock::Unit::nanoseconds) {
  for (std::size_t selectors_passed = 0; selectors_passed < routes_.size(); ++selectors_passed) {
    for (std::size_t kind = 0; kind <= static_cast<std::size_t>(Kind::fence); ++kind) {
      const Topics topic = topic_of(static_cast<Kind>(kind));
      Route& route = routes_[selectors_passed].at(kind);
      route = {chain.records(topic, selectors_passed), fencer.rule(chain, topic, selectors_passed),
               chain.listeners(topic, selectors_passed)};
      route.needs_begin_time =
          std::any_of(route.listeners.begin(), route.listeners.end(),
                      [](const LoadedTool* loaded) { return !loaded->is_fast_listener; });
      if (route.recorded || !route.listeners.empty()) tracked_ |= topic;
      // To be safe, a fence must know of every running kernel.
      if (route.fence != FenceRule::never) tracked_ |= topic | topic::kernels;
    }
  }
  routes_.back().back() = route_of_mpi_calls();
  threads.set_clock(clock_);
  kernel_route_ = &route_of({Kind::parallel_for});
  kernels_have_listeners_ = !kernel_route_->listeners.empty();
  kernels_may_go_fast_ =
      selector_count_ == 0 && sources.empty() && !kernel_route_->needs_begin_time;
  for (const LoadedTool& loaded : chain.tools()) {
    if (loaded.foreign != nullptr) tracked_ |= topic::kernels;  // It may fence on its own.
  }
}

SpanDispatcher::Route SpanDispatcher::route_of_mpi_calls() {
  Route route;
  route.recorded = true;
  for (LoadedTool& loaded : chain_.tools()) {
    if (dynamic_cast<MpiListener*>(loaded.tool) == nullptr) continue;
    route.listeners.push_back(&loaded);
    route.needs_begin_time = route.needs_begin_time || !loaded.is_fast_listener;
  }
  return route;
}

bool SpanDispatcher::may_waits_go_fast() const {
  const Route& copies = route_of({Kind::copy, selector_count_});
  const Route& fences = route_of({Kind::fence, selector_count_});
  return detailed_ && sources_.empty() && copies.recorded && fences.recorded &&
         copies.listeners.empty() && fences.listeners.empty() && !fencer_.is_due(copies.fence);
}

void SpanDispatcher::stop() {
  stopped_ = true;
  threads_.leave_fast_path();
}

std::uint64_t SpanDispatcher::begin_kernel(ThreadState& thread, Kind kind, const char* label,
                                           std::uint32_t device) {
  if (!is_tracked(topic::kernels)) return 0;
  apply_cross_thread_requests(thread);
  Opening kernel{see_kernel(thread, kind, label, device), label, device};
  if (selector_count_ > 0)
    kernel.key.traits.selectors_passed = count_selectors_passed(thread, kernel);
  const Route& route = route_of(kernel.key.traits);
  const bool is_fenced = fencer_.is_due(route.fence);
  // Without a fence, the next launch of this label may take the fast path, on any device.
  if (!is_fenced || is_host_device(device)) threads_.set_may_run_host_kernels(thread, true);
  const bool may_go_fast = kernels_may_go_fast_ && !is_fenced;
  kernel.needs_node = may_go_fast && recorder_.call_paths < limits::call_paths_for_fast_path;
  const std::uint64_t id = open(thread, kernel, route);
  if (may_go_fast && id != 0) thread.fast_path().admit_kernel();
  return id;
}

SpanKey SpanDispatcher::see_kernel(ThreadState& thread, Kind kind, const char* label,
                                   std::uint32_t device) {
  thread.spans.forget_detached_host_kernels();
  const Label& known = thread.labels.next(label);
  if (detailed_) watch_kernel_for_waste(thread, known);
  return {&known, {kind, 0, Waste::none, fencer_.part_timed_on(device)}};
}

void SpanDispatcher::watch_kernel_for_waste(ThreadState& thread, const Label& label) {
  const OpenSpan* around = thread.spans.top();
  const bool inside_copy = around != nullptr && around->kind() == Kind::copy;
  const bool is_part_of_outer = around != nullptr && is_kernel(around->kind()) &&
                                is_part_of_kernel(label.text, around->label.get()->text);
  thread.waste.see_kernel(label, inside_copy || is_part_of_outer);
  if (inside_copy && copies_entry_by_entry(label.text)) thread.spans.clear_waste_of_top();
}

std::uint64_t SpanDispatcher::begin_fence(ThreadState& thread, const char* label,
                                          std::uint32_t device) {
  if (!is_tracked(topic::fences) || fencer_.is_made_for_tools(label)) return 0;
  const SpanKey key = see_fence(thread, label, device, thread.last_id);
  const std::uint64_t id = open(thread, {key, label, device});
  if (id != 0 && may_waits_go_fast() && fence_may_go_fast(key)) thread.fast_path().admit_wait();
  return id;
}

SpanKey SpanDispatcher::see_fence(ThreadState& thread, const char* label, std::uint32_t device,
                                  std::uint64_t last_id) const {
  const Label& known = thread.labels.next(label);
  if (!detailed_) return {&known, {Kind::fence, selector_count_}};
  const auto [waste, part] = thread.waste.see_fence(known, device, last_id);
  return {thread.waste.name_of_fence(known), {Kind::fence, selector_count_, waste, part}};
}

std::uint64_t SpanDispatcher::begin_mpi_call(ThreadState& thread, MpiFunction& function,
                                             std::uint64_t reduced_values) {
  const OpenSpan* around = thread.spans.top();
  if (!accountant_.times_mpi() || (around != nullptr && around->kind() == Kind::mpi)) return 0;
  const Label* label = function.label.load(std::memory_order_acquire);
  if (label == nullptr) function.label = label = &recorder_.labels.intern(function.name);
  return open(thread,
              {{label, {Kind::mpi, selector_count_}}, label->text, 0, nullptr, reduced_values});
}

void SpanDispatcher::push_region(ThreadState& thread, const char* label) {
  if (!is_tracked(topic::regions)) return;
  apply_cross_thread_requests(thread);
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
  open(thread, {{&thread.labels.next(label), {Kind::region, selector_count_}}, label});
}

void SpanDispatcher::pop_region(ThreadState& thread) {
  if (!is_tracked(topic::regions)) return;
  apply_cross_thread_requests(thread);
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
  const SpanKey key = see_copy(thread, copy);
  if (open(thread, {key, copy.to.label, 0, &copy, copy.bytes}) != 0 && may_waits_go_fast())
    thread.fast_path().admit_wait();
}

SpanKey SpanDispatcher::see_copy(ThreadState& thread, const Copy& copy) const {
  route_of_copy(copy).encode(thread.copy_label);
  return {&thread.labels.find(thread.copy_label),
          {Kind::copy, selector_count_, detailed_ ? thread.waste.see_copy(copy) : Waste::none}};
}

void SpanDispatcher::end_copy(ThreadState& thread) {
  if (is_tracked(topic::copies)) close(thread, {});
}

std::uint64_t SpanDispatcher::open(ThreadState& thread, const Opening& span) {
  apply_cross_thread_requests(thread);
  return open(thread, span, route_of(span.key.traits));
}

std::uint64_t SpanDispatcher::open(ThreadState& thread, const Opening& span, const Route& route) {
  const bool fenced = fencer_.apply(route.fence);
  if (stopped_) return 0;  // Another thread has finalized during the fence.
  sources_.measure(thread);
  const std::uint64_t id = thread.next_id();
  // Listeners come first, so that their time is not the span's.
  if (!route.listeners.empty()) {
    const Ticks now = route.needs_begin_time ? clock_.now() : thread.spans.begin_of_top();
    tell<&Tool::begin>(route.listeners, describe(span, {now, thread.index}, id, fenced));
  }
  thread.spans.open({span.key, id, span.device, route.recorded || span.needs_node, span.amount},
                    clock_);
  if (Node* node = detailed_ ? thread.spans.top()->node.get() : nullptr)
    accountant_.after_begin(thread, *node);
  return id;
}

void SpanDispatcher::close(ThreadState& thread, const SpanStack::Query& query) {
  for (;;) {
    apply_cross_thread_requests(thread);
    const OpenSpan* span = thread.spans.top();
    if (span == nullptr || !query.matches(*span)) return close_out_of_order(thread, query);
    const Route& route = route_of(span->traits);
    const Closing closing = read_end(thread, *span, route);
    if (route.listeners.empty()) {
      thread.spans.close_top(*span, closing.end);
    } else {
      // Listeners must hear of one end, though another thread may finalize or pop this region too.
      if (stopped_) return;
      if (!thread.spans.close_top_unless_contested(*span, closing.end)) continue;
      tell_end(*span, route, closing, Ending::in_order);
    }
    // Fences that are due stay due, so each later launch takes the general path.
    if (fencer_.is_due(route.fence) && is_kernel(span->kind()) &&
        thread.spans.running_host_kernels() == 0)
      threads_.set_may_run_host_kernels(thread, false);
    return;
  }
}

SpanDispatcher::Closing SpanDispatcher::read_end(ThreadState& caller, const OpenSpan& span,
                                                 const Route& route) {
  const bool fenced = fencer_.apply(route.fence, &span);
  const Ticks end = clock_.now();
  sources_.measure(caller);
  if (!detailed_) return {end, fenced};
  accountant_.before_end(caller, end);
  if (span.kind() == Kind::fence || span.kind() == Kind::copy)
    caller.account.last_wait.see_end(span, end, caller.last_id);
  return {end, fenced};
}

void SpanDispatcher::close_out_of_order(ThreadState& thread, const SpanStack::Query& query) {
  if (close_in(thread, thread, query)) return;
  for (ThreadState* owner = threads_.newest(); owner != nullptr; owner = owner->older) {
    const bool may_own = !query.id || ThreadState::index_in(*query.id) == owner->index;
    if (owner != &thread && may_own && close_in(*owner, thread, query)) return;
  }
  recorder_.repairs.note(Repair::unknown_end);
}

bool SpanDispatcher::close_in(ThreadState& owner, ThreadState& caller,
                              const SpanStack::Query& query) {
  while (const std::optional<OpenSpan> span = owner.spans.find(query)) {
    const Closing closing = read_end(caller, *span, route_of(span->traits));
    auto lock = owner.spans.exclude_other_threads();
    if (stopped_) return true;
    if (&owner == &caller && owner.spans.posted_end_of(span->id) == nullptr) {
      owner.spans.close(span->id, closing.end);
    } else if (!owner.spans.post_end(span->id, closing.end)) {
      continue;  // A third thread has ended this span meanwhile.
    }
    lock.unlock();
    tell_end(*span, route_of(span->traits), closing, Ending::out_of_order);
    return true;
  }
  return false;
}

[[gnu::noinline]] void SpanDispatcher::apply_requests_slow(ThreadState& thread) {
  Backlog::close_for(thread);  // What voids the tickets may forbid queueing too.
  for (const OpenSpan& span : thread.spans.apply_cross_thread_requests())
    report_unfinished(span, clock_.now());
}

void SpanDispatcher::report_unfinished(const OpenSpan& span, Ticks now) {
  const Label& label = *span.label;
  // A program may finalize Kokkos, or merge its ranks, from inside an MPI call.
  if (span.kind() != Kind::mpi)
    recorder_.repairs.note(
        span.kind() == Kind::region ? Repair::open_region : Repair::unfinished_operation,
        span.kind() == Kind::copy ? "copy to " + std::string(CopyRoute::of(label.text).to)
                                  : display_name(FenceName::decode(label.text).label));
  tell_end(span, route_of(span.traits), {span.assumed_end(now)}, Ending::unfinished);
}

Span SpanDispatcher::describe(const Opening& opening, Moment begin, std::uint64_t id, bool fenced) {
  return {opening.key.traits.kind,
          Ending::in_order,
          fenced,
          opening.label,
          opening.key.label->id,
          opening.device,
          id,
          begin,
          0,
          opening.copy};
}

Span SpanDispatcher::describe(const OpenSpan& open, Closing closing, Ending ending) {
  const Label& label = *open.label;
  const std::uint64_t id = open.id;
  const Moment begin{open.begin, ThreadState::index_in(id)};
  return {open.kind(), ending,   closing.fenced,
          label.text,  label.id, open.device,
          id,          begin,    std::max(begin.ns, closing.end)};
}

std::uint8_t SpanDispatcher::count_selectors_passed(const ThreadState& thread,
                                                    const Opening& kernel) {
  const Span span = describe(kernel, {0, thread.index});
  std::uint8_t selectors_passed = 0;
  for (LoadedTool* loaded : chain_.selectors()) {
    bool admitted = true;
    loaded->call([&](Tool& /*tool*/) { admitted = loaded->selector->admits(span); });
    if (!admitted) break;
    ++selectors_passed;
  }
  return selectors_passed;
}

[[gnu::noinline, gnu::flatten]] void SpanDispatcher::tell_begin_fast(const ThreadState& thread,
                                                                     const Node& node,
                                                                     std::uint32_t device) {
  const Moment begin{thread.spans.begin_of_top(), thread.index};
  tell_each<&Tool::begin>(
      kernel_route_->listeners,
      describe({node.key, node.key.label->text, device}, begin, thread.last_id));
}

[[gnu::noinline, gnu::flatten]] bool SpanDispatcher::tell_end_fast(ThreadState& thread) {
  const OpenSpan& span = *thread.spans.top();
  const Ticks end = clock_.now();
  if (detailed_) accountant_.before_end(thread, end);
  if (!thread.fast_path().close_kernel_unless_contested(end)) return false;
  tell_each<&Tool::end>(kernel_route_->listeners, describe(span, {end}, Ending::in_order));
  return true;
}

void SpanDispatcher::tell_end(const OpenSpan& open, const Route& route, Closing closing,
                              Ending ending) {
  Span span = describe(open, closing, ending);
  if (span.kind != Kind::copy) return tell<&Tool::end>(route.listeners, span);
  const CopyRoute sides = CopyRoute::of(span.label);
  const Copy copy{{sides.to_space, sides.to}, {sides.from_space, sides.from}, open.bytes};
  span.label = sides.to;
  span.copy = &copy;
  tell<&Tool::end>(route.listeners, span);
}

}  // namespace kp
