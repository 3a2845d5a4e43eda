#pragma once

#include <vector>

#include "model/slices.hpp"
#include "record/open_span.hpp"

namespace kp {

/// One thread's calls and time by slice of the run. A call does not count for its slice as it ends,
/// which would slow the fast path. Instead, at the thread's first event after a slice has ended,
/// whatever each node's totals have gained is booked for that slice. The caller locks.
class SliceLedger {
 public:
  /// When the current slice ends, in seconds into the run.
  double end_of_slice() const;

  /// To end the current slice, and any more that have passed, call these three in this order.
  void book_closed(const Node& node, const NodeTotals& totals, double seconds_per_tick);
  void book_open(const OpenSpan& span, double until, double seconds_per_tick);
  void start_slice(double begin);
  /// The begin of the slice that holds this instant.
  double begin_of_slice_at(double seconds) const;

  /// False past the limit on nodes. All slices are then gone.
  bool is_complete() const { return is_complete_; }
  /// Empty if nothing was booked for it.
  Slices take(const Node& node);

 private:
  struct Entry {
    std::uint64_t calls = 0;  ///< These three are booked so far.
    Ticks ticks = 0;
    std::uint64_t bytes = 0;
    Slices slices;
  };

  /// Null past the limit.
  Entry* entry_of(const Node& node);
  std::size_t amounts() const;

  std::vector<Entry> entries_;  ///< By `Node::number`.
  int level_ = 0;
  std::uint32_t slices_started_ = 0;
  double begin_of_slice_ = 0;
  bool is_complete_ = true;
};

}  // namespace kp
