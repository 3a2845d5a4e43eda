// What the owning thread does with spans that do not simply nest in regions.
#include "record/span_stack.hpp"

#include <algorithm>
#include <utility>

#include "kokkos/kokkos_labels.hpp"

namespace kp {
namespace {

/// Whether Kokkos itself raises the span while the kernel or copy `around` runs.
bool is_raised_by(const OpenSpan& around, const SpanKey& span) {
  const Kind outer = around.kind();
  if (span.traits.kind != Kind::fence)
    return is_step_of_operation(span.traits.kind, span.label->text, outer,
                                around.label.get()->text);
  return (outer == Kind::copy || is_kernel(outer)) &&
         span.label->origin_as_fence() != FenceOrigin::application;
}

}  // namespace

void SpanStack::open_in_operation(const Begin& begin, const Clock& clock) {
  const Kind kind = begin.key.traits.kind;
  if (kind != Kind::region && operation_depth() >= limits::nested_operations) {
    detach_all(begin.when != 0 ? begin.when : clock.now());
    return open(begin, clock);
  }
  const Change change(*this);
  std::size_t height = size();
  const OpenSpan& around = spans_[height - 1];
  // A copy with a mark of waste may yet move to another node, and would leave its children behind.
  const bool nests_directly = around.moved_on_at == 0 && around.traits.get().waste == Waste::none &&
                              is_raised_by(around, begin.key);
  Node& outer = container_at(height);
  open_below(nests_directly ? around.place() : outer, outer, begin, clock);
  if (nests_directly || kind == Kind::fence) return;
  for (const Ticks now = spans_[height].begin; height > 0 && spans_[height - 1].moved_on_at == 0;)
    spans_[--height].moved_on_at = now;
}

void SpanStack::apply_mailbox() {
  for (const PostedEnd& end : mailbox_) close(end.id, end.when);
  mailbox_.clear();
  posted_host_kernels_ = 0;
}

std::vector<OpenSpan> SpanStack::apply_cross_thread_requests() {
  const std::lock_guard lock(mutex_);
  has_requests_.exchange(false);  // Reading it orders what the requester did before.
  fast_id_ = 0;
  void_tickets();
  apply_mailbox();

  std::vector<OpenSpan> expired;
  while (detached_.size() > limits::detached_operations) {
    const OpenSpan& oldest = expired.emplace_back(detached_.front());
    close(oldest.id, oldest.moved_on_at);
  }
  return expired;
}

const OpenSpan* SpanStack::innermost_region() const {
  for (std::size_t height = size(); height > 0; --height) {
    if (spans_[height - 1].kind() == Kind::region) return &spans_[height - 1];
  }
  return nullptr;
}

void SpanStack::count_region_call() {
  const Change change(*this);
  if (Node* node = innermost_region()->node) node->totals.calls += 1;
}

/// The path that the top will have if no operation below it has thrown.
Node& SpanStack::position_in_operation() {
  std::size_t index = 0;
  while (spans_[index].kind() == Kind::region) ++index;
  Node* node = &spans_[index].place();
  while (++index < size()) {
    OpenSpan& span = spans_[index];
    if (span.node == nullptr) continue;
    node = &tree_.child(*node, span.key());
    if (span.kind() != Kind::region) span.node_if_nested = node;
  }
  return *node;
}

LaunchOrigin SpanStack::origin_of_launch() {
  const auto launches = [](const OpenSpan& span) {
    return span.kind() == Kind::copy || span.traits.get().part == SpanPart::launch;
  };
  const OpenSpan* span = top();
  if (span == nullptr || !launches(*span)) return {&position(), 0, {}};
  // The GPU's records come too late to be moved out of an unconfirmed node, so this cannot wait for
  // the outer operation's end. It takes a host kernel for running, and Kokkos's own kernels for
  // inside a copy. As in the timer's rows, one that Kokkos nests in a kernel is part of that
  // kernel.
  const OpenSpan& around = span[-1];
  const std::string& label = span->label.get()->text;
  if (around.traits.get().part == SpanPart::launch &&
      is_part_of_kernel(label, around.label.get()->text))
    return {around.node, around.id, around.key()};
  Node* node = span->node;
  const bool is_inside =
      around.is_host_kernel || (around.kind() == Kind::copy && has_kokkos_prefix(label));
  if (is_inside && node != nullptr && around.node != nullptr)
    node = &tree_.child(*around.node, span->key());
  return {node, span->id, span->key()};
}

void SpanStack::clear_waste_of_top() {
  OpenSpan& span = *top_;
  SpanKey key = span.key();
  if (std::exchange(key.traits.waste, Waste::none) == Waste::none) return;
  const Change change(*this);
  span.traits = key.traits;
  if (span.node != nullptr) span.node = &tree_.child(*span.outer, key);
}

void SpanStack::detach_for_good(Ticks now) {
  const std::lock_guard lock(mutex_);
  apply_mailbox();
  detach_all(now);
  forget_detached_host_kernels();
}

void SpanStack::close(std::uint64_t id, Ticks end) {
  const std::lock_guard lock(mutex_);
  const Change change(*this);
  for (std::size_t height = size(); height > 0; --height) {
    if (spans_[height - 1].id == id) return close_nested(height - 1, end);
  }
  const auto span = std::find_if(detached_.begin(), detached_.end(),
                                 [&](const OpenSpan& detached) { return detached.id == id; });
  if (span == detached_.end()) return;
  if (Node* node = span->node) NodeTree::mark_used(*node);
  record(*span, end);
  if (span->is_host_kernel) forget_detached_host_kernels();
  detached_.erase(span);
}

void SpanStack::close_nested(std::size_t index, Ticks end) {
  Operations overlapping = take_operations_from(index + 1, end);
  const OpenSpan span = spans_[index];
  // An open region above may hold part of what is below `unconfirmed`, and that region is not
  // inside.
  const bool encloses_unconfirmed = index + 1 == size();
  if (span.unconfirmed != nullptr)
    tree_.move_children(*span.unconfirmed, encloses_unconfirmed ? *span.node : *span.outer);
  record(span, end);
  forget(span);
  // What began in a region stays its child. What began in a kernel that it outlives does not.
  if (span.kind() == Kind::region) keep_detached(std::exchange(overlapping, {}), index + 1);
  erase(index);
  keep_detached(overlapping, index);
}

void SpanStack::detach_all(Ticks now) {
  const std::lock_guard lock(mutex_);
  const Change change(*this);
  keep_detached(take_operations_from(0, now), 0);
}

/// What had been recorded inside each goes to its siblings.
SpanStack::Operations SpanStack::take_operations_from(std::size_t lowest, Ticks now) {
  Operations operations;
  for (std::size_t index = lowest; index < size(); ++index) {
    if (spans_[index].kind() != Kind::region)
      operations.emplace_back(spans_[index], index - lowest - operations.size());
  }
  for (std::size_t number = operations.size(); number > 0; --number) {
    auto& [span, regions_between] = operations[number - 1];
    if (span.unconfirmed != nullptr) tree_.move_children(*span.unconfirmed, *span.outer);
    for (Node* node : {span.node.get(), span.node_if_nested.get()}) {
      if (node != nullptr) node->was_abandoned = true;
    }
    if (span.moved_on_at == 0) span.moved_on_at = now;
    if (span.is_host_kernel) {
      ++detached_host_kernels_;
      void_tickets();  // The next launch must call `forget_detached_host_kernels`.
    }
    erase(lowest + regions_between + number - 1);
  }
  return operations;
}

void SpanStack::keep_detached(const Operations& operations, std::size_t lowest) {
  for (const auto& [taken, regions_between] : operations) {
    OpenSpan span = taken;
    if (span.node != nullptr)
      span.node = &tree_.child(container_at(lowest + regions_between), span.key());
    span.outer = nullptr;
    span.unconfirmed = nullptr;
    detached_.push_back(span);
  }
  if (detached_.size() > limits::detached_operations) has_requests_ = true;
}

/// Only regions are above `index`. They move down, and so to another call path.
void SpanStack::erase(std::size_t index) {
  for (; index + 1 < size(); ++index) {
    OpenSpan& region = spans_[index] = spans_[index + 1];
    region.outer = &container_at(index);
    if (region.node != nullptr) region.node = &tree_.child(*region.outer, region.key());
  }
  release_top_slot();
}

}  // namespace kp
