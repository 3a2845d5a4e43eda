// What any thread may do with a `SpanStack`.
#include <algorithm>
#include <chrono>
#include <thread>

#include "record/span_stack.hpp"

namespace kp {

/// The caller holds the mutex, so the owner stops at its next event and a retry must succeed. Only
/// an owner that a signal holds up in mid-change never settles; then one call may be lost.
template <class Read>
void SpanStack::read_consistently(Read read) {
  has_requests_ = true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (std::chrono::steady_clock::now() < deadline) {
    const std::uint64_t before = sequence_;
    if (before % 2 == 0) {
      read();
      if (sequence_ == before) return;
    }
    std::this_thread::yield();
  }
  read();
}

const PostedEnd* SpanStack::posted_end_of(std::uint64_t id) const {
  const auto end = std::find_if(mailbox_.begin(), mailbox_.end(),
                                [&](const PostedEnd& posted) { return posted.id == id; });
  return end == mailbox_.end() ? nullptr : &*end;
}

Whereabouts SpanStack::whereabouts(std::size_t spans_to_skip) const {
  Whereabouts where{&tree_.root()};
  const OpenSpan* const top = top_;
  const std::ptrdiff_t height = top - slots_.data();
  const OpenSpan* const last = top - std::min(static_cast<std::ptrdiff_t>(spans_to_skip), height);
  // Start from the outermost operation, if there is one: what is nested in it may be unconfirmed.
  const OpenSpan* span = last;
  std::ptrdiff_t operations = height - static_cast<std::ptrdiff_t>(regions_);
  for (const OpenSpan* lower = top; operations > 0 && lower >= spans_; --lower) {
    if (lower->kind() == Kind::region) continue;
    --operations;
    where.is_host_code = lower > last;
    span = std::min(lower, last);
  }
  for (; span >= spans_ && span <= last; ++span) {
    const Node* node = span->node;
    if (node == nullptr && where.node == &tree_.root()) node = span->outer;
    if (node == nullptr || (node->parent != nullptr && node->parent->is_unconfirmed)) break;
    where.node = node;
  }
  return where;
}

std::optional<OpenSpan> SpanStack::find(const Query& query) {
  const auto is_wanted = [&](const OpenSpan& span) {
    return query.matches(span) && posted_end_of(span.id) == nullptr;
  };
  const std::lock_guard lock(mutex_);
  std::optional<OpenSpan> found;
  read_consistently([&] {
    found.reset();
    for (std::size_t height = size(); height > 0 && !found; --height) {
      if (is_wanted(spans_[height - 1])) found = spans_[height - 1];
    }
  });
  if (found) return found;
  const auto detached = std::find_if(detached_.rbegin(), detached_.rend(), is_wanted);
  return detached == detached_.rend() ? std::nullopt : std::optional(*detached);
}

bool SpanStack::post_end(std::uint64_t id, Ticks end) {
  const std::lock_guard lock(mutex_);
  const std::optional<OpenSpan> span = find({id});
  if (!span) return false;
  mailbox_.push_back({id, end});
  if (span->is_host_kernel && !span->is_detached()) posted_host_kernels_ += 1;
  return true;
}

ThreadImage SpanStack::image(bool by_owner) {
  const std::lock_guard lock(mutex_);
  ThreadImage image;
  std::vector<OpenSpan> spans;
  const auto read = [&] {
    image.nodes.clear();
    image.nodes.reserve(tree_.size());  // The heap would keep all the steps of its growth.
    for (const Node* node = tree_.newest(); node != nullptr; node = node->older) {
      if (node->totals.calls > 0)
        image.nodes.push_back({node, node->totals, node->durations.image()});
    }
    image.metrics.clear();
    for (const MetricTotal* total = tree_.newest_metric(); total != nullptr; total = total->older)
      image.metrics.push_back(*total);
    spans.assign(spans_, top_ + 1);
  };
  if (by_owner) {
    has_requests_ = true;
    read();
  } else {
    read_consistently(read);
  }

  spans.insert(spans.end(), detached_.begin(), detached_.end());
  std::sort(spans.begin(), spans.end(),
            [](const OpenSpan& a, const OpenSpan& b) { return a.id > b.id; });
  for (const OpenSpan& span : spans) {
    if (const PostedEnd* end = posted_end_of(span.id)) {
      image.ended_elsewhere.emplace_back(span, end->when);
    } else {
      image.open.push_back(span);
    }
  }
  return image;
}

}  // namespace kp
