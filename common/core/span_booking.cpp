// The `SpanDispatcher`'s part in booking a `Backlog`. The events need no fence, and no listener
// hears of them.
#include "core/span_dispatcher.hpp"

namespace kp {

bool SpanDispatcher::may_be_queued() const {
  return !stopped_ && may_waits_go_fast() && kernels_may_go_fast_ && !kernels_have_listeners_ &&
         !fencer_.is_due(kernel_route_->fence) && fencer_.owns_fences();
}

void SpanDispatcher::book_kernel(ThreadState& thread, Kind kind, const char* label,
                                 std::uint32_t device, Stamp stamp) {
  if (Node* node = thread.fast_path().node_for_kernel(kind, label, device)) {
    thread.waste.see_kernel(*node->key.label, false);
    return thread.fast_path().open_kernel(*node, stamp.id, device, stamp);
  }
  thread.spans.open(
      {see_kernel(thread, kind, label, device), stamp.id, device, true, 0, stamp.when}, clock_);
  thread.fast_path().admit_kernel();
}

void SpanDispatcher::book_fence(ThreadState& thread, const char* label, std::uint32_t device,
                                Stamp stamp) {
  if (open_fence_fast(thread, label, device, stamp.id, stamp) != nullptr) return;
  const SpanKey key = see_fence(thread, label, device, stamp.id - 1);
  thread.spans.open({key, stamp.id, device, true, 0, stamp.when}, clock_);
  if (fence_may_go_fast(key)) thread.fast_path().admit_wait();
}

void SpanDispatcher::book_copy(ThreadState& thread, const Copy& copy, Stamp stamp) {
  if (open_copy_fast(thread, copy, stamp.id, stamp) != nullptr) return;
  thread.spans.open({see_copy(thread, copy), stamp.id, 0, true, copy.bytes, stamp.when}, clock_);
  thread.fast_path().admit_wait();
}

void SpanDispatcher::book_end(ThreadState& thread, const SpanStack::Query& query, Ticks when,
                              std::uint64_t newest_id) {
  if (const OpenSpan* span = thread.spans.top(); span != nullptr && query.matches(*span)) {
    if (!is_kernel(span->kind())) thread.account.last_wait.see_end(*span, when, newest_id);
    thread.spans.close_top(*span, when);
  } else if (const std::optional<OpenSpan> outer = thread.spans.find(query)) {
    thread.spans.close(outer->id, when);
  } else {
    recorder_.repairs.note(Repair::unknown_end);
  }
}

}  // namespace kp
