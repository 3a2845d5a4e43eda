#pragma once

#include <cstring>

#include "record/span_stack.hpp"

namespace kp {

/// Opens and closes the spans of a `SpanStack` that come just as they did before, for the owning
/// thread. That would be slow if it checked all that the general path does. So the general path
/// leaves a ticket on a span's node, and the fast path compares just that one number.
class FastPath {
 public:
  explicit FastPath(SpanStack& stack) : stack_(stack) {}

  /// The top is a kernel.
  void admit_kernel() const {
    const OpenSpan& span = top();
    // The fast path takes for granted that no other operation is open, nor counted as running.
    if (span.node == nullptr || stack_.operation_depth() != 1 || stack_.detached_host_kernels_ != 0)
      return;
    span.node.get()->fast_path_ticket = ticket_for(span.kind(), span.device);
    span.node.get()->is_host_kernel = span.is_host_kernel;
    stack_.fast_id_ = span.id;
  }

  /// Null if the launch must take the general path.
  Node* node_for_kernel(Kind kind, const char* label, std::uint32_t device) const {
    if (stack_.has_cross_thread_requests()) return nullptr;
    const std::uint64_t ticket = ticket_for(kind, device);
    return stack_.tree_.predict([&](const Node& node) {
      const OpenSpan& around = top();
      return KP_LIKELY(node.fast_path_ticket == ticket) &&
             (KP_LIKELY(node.parent == around.node) ||
              (stack_.operation_depth() == 0 && node.parent == &around.place())) &&
             KP_LIKELY(std::strcmp(node.label_text, label) == 0);
    });
  }

  template <class AnyClock>
  void open_kernel(Node& node, std::uint64_t id, std::uint32_t device,
                   const AnyClock& clock) const {
    const SpanStack::NewSpan span{node.key, id, device, node.is_host_kernel};
    stack_.tree_.follow_prediction(node);
    stack_.host_kernels_ = static_cast<int>(span.is_host_kernel);  // No other operation is open.
    stack_.fast_id_ = id;
    stack_.push(span, *node.parent, &node, clock);
  }

  /// Whether `id` had or got a ticket as it began, and nothing has happened since.
  bool may_close_kernel(std::uint64_t id) const {
    return KP_LIKELY(id == stack_.fast_id_ && id != 0 && !stack_.has_cross_thread_requests());
  }
  void close_kernel(Ticks end) const {
    const SpanStack::Change change(stack_);
    pop_kernel(end);
  }
  /// As `SpanStack::close_top_unless_contested`.
  bool close_kernel_unless_contested(Ticks end) const {
    const SpanStack::Change change(stack_, std::memory_order_seq_cst);
    if (stack_.has_requests_) return false;
    pop_kernel(end);
    return true;
  }

  // A "wait" is a fence or copy. These are for the profile alone, in which each wait has a node.

  /// The top is a wait.
  void admit_wait() const {
    const OpenSpan* span = &top();
    Node& node = *span->node;
    if (node.parent != span[-1].node) return;
    node.fast_path_ticket = ticket_for(span->kind(), span->device);
    stack_.may_close_waits_fast_ = true;
  }

  /// Null if the wait must take the general path.
  template <class HasLabel>
  Node* node_for_wait(Kind kind, std::uint32_t device, HasLabel has_label) const {
    const OpenSpan& around = top();
    const bool may_nest =
        kind == Kind::fence
            ? around.moved_on_at == 0 && stack_.operation_depth() < limits::nested_operations
            : stack_.operation_depth() == 0;
    if (stack_.has_cross_thread_requests() || KP_UNLIKELY(!may_nest)) return nullptr;
    const std::uint64_t ticket = ticket_for(kind, device);
    return stack_.tree_.predict([&](const Node& node) {
      return KP_LIKELY(node.fast_path_ticket == ticket) && KP_LIKELY(node.parent == around.node) &&
             KP_LIKELY(has_label(node));
    });
  }

  /// Returns the span's node, which is a sibling of `predicted` if that has other marks.
  template <class AnyClock>
  Node& open_wait(Node& predicted, SpanMarks marks, std::uint64_t id, std::uint32_t device,
                  std::uint64_t bytes, const AnyClock& clock) const {
    const SpanStack::Change change(stack_);
    Node& node = stack_.tree_.next_like(predicted, marks);
    OpenSpan* around = &top();
    around[1].bytes = bytes;
    stack_.push({node.key, id, device, false}, stack_.container_above(*around), &node, clock);
    return node;
  }

  /// The top, if it is a wait of that kind which may end on the fast path. Else null.
  const OpenSpan* wait_to_close(Kind kind) const {
    const OpenSpan& span = top();
    return KP_LIKELY(stack_.may_close_waits_fast_ && span.kind() == kind &&
                     !stack_.has_cross_thread_requests())
               ? &span
               : nullptr;
  }

  /// As `SpanStack::close_top`, without its checks for the other kinds of span.
  void close_wait(const OpenSpan& span, Kind kind, Ticks end) const {
    const SpanStack::Change change(stack_);
    stack_.release_top(span);
    Node& node = *span.node;
    NodeTree::add_call(node, ticks_between(span.begin, end));
    if (kind == Kind::copy) stack_.tree_.add_copied_bytes(node, span.bytes);
  }

 private:
  /// If nothing is open, the slot that stands for the run.
  OpenSpan& top() const { return *stack_.top_; }

  /// Never 0.
  std::uint64_t ticket_for(Kind kind, std::uint32_t device) const {
    return stack_.ticket_series_ + device_type(device) * SpanStack::kinds +
           static_cast<std::uint64_t>(kind);
  }

  void pop_kernel(Ticks end) const {
    OpenSpan* span = &top();
    stack_.top_ = span - 1;
    stack_.host_kernels_ = 0;
    NodeTree::add_call(*span->node, ticks_between(span->begin, end));
  }

  SpanStack& stack_;
};

}  // namespace kp
