#pragma once

#include "record/open_span.hpp"

namespace kp {

/// A thread's last fence or copy. Without that wait the host would be ahead by as long as it took,
/// so it is to blame for the GPU's idle time for that long afterwards, and no longer.
class LastWait {
 public:
  /// `newest_span` is the id of the thread's last begin.
  void see_end(const OpenSpan& wait, Ticks end, std::uint64_t newest_span) {
    const Ticks own = ticks_between(wait.begin, end);
    // A global fence is several in a row, of which only the first waits.
    length_ = wait.id == newest_span_ + 1 ? length_ + own : own;
    node_ = wait.node;
    end_ = end;
    newest_span_ = newest_span;
  }

  const Node* node() const { return node_; }
  Ticks blamed_until() const { return end_ + length_; }

 private:
  const Node* node_ = nullptr;
  Ticks end_ = 0;
  Ticks length_ = 0;
  std::uint64_t newest_span_ = 0;
};

}  // namespace kp
