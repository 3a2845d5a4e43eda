#include "record/slice_ledger.hpp"

#include <algorithm>
#include <utility>

namespace kp {

double SliceLedger::begin_of_slice_at(double seconds) const {
  const double width = Slices::seconds_at_level(level_);
  return std::floor(seconds / width) * width;
}

double SliceLedger::end_of_slice() const {
  return begin_of_slice_at(begin_of_slice_) + Slices::seconds_at_level(level_);
}

SliceLedger::Entry* SliceLedger::entry_of(const Node& node) {
  if (node.number >= limits::sliced_paths) {
    is_complete_ = false;
    entries_ = std::vector<Entry>();
  }
  if (!is_complete_) return nullptr;
  if (node.number >= entries_.size()) entries_.resize(node.number + 1);
  Entry& entry = entries_[node.number];
  if (entry.slices.level() < level_) entry.slices.coarsen(level_);
  return &entry;
}

void SliceLedger::book_closed(const Node& node, const NodeTotals& totals, double seconds_per_tick) {
  Entry* entry = entry_of(node);
  if (entry == nullptr) return;
  // A total is behind while its span is open, and after its calls have moved to another node.
  const auto book = [&](Sliced quantity, std::uint64_t total, std::uint64_t& booked, double unit) {
    if (total <= booked) return;
    const auto gained = static_cast<double>(total - std::exchange(booked, total));
    entry->slices.add_at(quantity, gained * unit, begin_of_slice_);
  };
  if (node.key.traits.part != SpanPart::continuation)
    book(Sliced::calls, totals.calls, entry->calls, 1);
  book(Sliced::seconds, totals.ticks, entry->ticks, seconds_per_tick);
  book(Sliced::bytes, totals.bytes, entry->bytes, 1);
}

void SliceLedger::book_open(const OpenSpan& span, double until, double seconds_per_tick) {
  const Node* node = span.node;
  Entry* entry = node != nullptr ? entry_of(*node) : nullptr;
  const double from = std::max(begin_of_slice_, static_cast<double>(span.begin) * seconds_per_tick);
  if (entry == nullptr || from >= until) return;
  entry->slices.add(Sliced::seconds, until - from, {from, until});
  entry->ticks += static_cast<Ticks>((until - from) / seconds_per_tick);
}

void SliceLedger::start_slice(double begin) {
  // Booking visits each node, and must take no more than a hundredth of a slice.
  constexpr double least_seconds_per_node = 16e-6;
  const double least_width = static_cast<double>(entries_.size()) * least_seconds_per_node;
  begin_of_slice_ = begin;
  level_ =
      std::max({level_, Slices::level_for(begin), Slices::level_for(least_width * Slices::most)});
  if (++slices_started_ % 4 != 0 || amounts() <= limits::slice_amounts) return;
  ++level_;
  for (Entry& entry : entries_) entry.slices.coarsen(level_);
}

std::size_t SliceLedger::amounts() const {
  std::size_t count = 0;
  for (const Entry& entry : entries_) {
    for (const Slices::Series& series : entry.slices.series()) count += series.amounts.size();
  }
  return count;
}

Slices SliceLedger::take(const Node& node) {
  return node.number < entries_.size() ? std::exchange(entries_[node.number].slices, {}) : Slices();
}

}  // namespace kp
