#include "record/busy_time.hpp"

#include <algorithm>
#include <iterator>

namespace kp {

void BusyTime::add(std::uint64_t begin_ns, std::uint64_t end_ns) {
  if (end_ns <= begin_ns) return;
  auto next = blocks_.end();
  if (!blocks_.empty() && begin_ns < blocks_.rbegin()->second.end) {
    split_at(begin_ns);
    split_at(end_ns);
    for (next = blocks_.lower_bound(begin_ns); next != blocks_.end() && next->first < end_ns;
         next = blocks_.erase(next)) {
      busy_ns_ -= next->second.busy;
    }
  }
  blocks_.emplace_hint(next, begin_ns, Block{end_ns, end_ns - begin_ns});
  busy_ns_ += end_ns - begin_ns;
  if (blocks_.size() > 2 * exact_intervals) join_older_pairs();
}

double BusyTime::busy_ns_within(std::uint64_t begin_ns, std::uint64_t end_ns) const {
  auto next = blocks_.lower_bound(begin_ns);
  if (next != blocks_.begin() && std::prev(next)->second.end > begin_ns) --next;
  double busy = 0;
  for (; next != blocks_.end() && next->first < end_ns; ++next) {
    const auto& [begin, block] = *next;
    const std::uint64_t shared = std::min(end_ns, block.end) - std::max(begin_ns, begin);
    busy += static_cast<double>(shared) *
            (static_cast<double>(block.busy) / static_cast<double>(block.end - begin));
  }
  return busy;
}

void BusyTime::split_at(std::uint64_t ns) {
  const auto next = blocks_.lower_bound(ns);
  if (next == blocks_.begin()) return;
  auto& [begin, block] = *std::prev(next);
  if (block.end <= ns) return;
  const double cover = static_cast<double>(block.busy) / static_cast<double>(block.end - begin);
  const Block rest{block.end,
                   static_cast<std::uint64_t>(cover * static_cast<double>(block.end - ns))};
  block = {ns, block.busy - rest.busy};
  blocks_.emplace_hint(next, ns, rest);
}

void BusyTime::join_older_pairs() {
  auto first = blocks_.begin();
  for (std::size_t pair = 0; pair < exact_intervals / 2; ++pair) {
    const auto second = std::next(first);
    first->second = {second->second.end, first->second.busy + second->second.busy};
    first = blocks_.erase(second);
  }
}

}  // namespace kp
