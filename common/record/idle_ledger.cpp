#include "record/idle_ledger.hpp"

#include <algorithm>

namespace kp {

void IdleLedger::add(const HostStay& stay) {
  waiting_.push_back(stay);
  if (waiting_.size() <= limits::host_stays) return;
  // A kernel can run for minutes while the host polls. Then every other stay counts for two.
  std::deque<HostStay> thinned;
  for (std::size_t index = 0; index < waiting_.size(); index += 2)
    thinned.emplace_back(waiting_[index]).weight +=
        index + 1 < waiting_.size() ? waiting_[index + 1].weight : 0;
  waiting_ = std::move(thinned);
}

void IdleLedger::settle(const BusyTime& busy, std::uint64_t launches) {
  for (; !waiting_.empty() && waiting_.front().launches <= launches; waiting_.pop_front())
    book(waiting_.front(), busy, settled_);
}

IdleLedger::Image IdleLedger::image(const BusyTime& busy) const {
  Image image = settled_;
  for (const HostStay& stay : waiting_) book(stay, busy, image);
  return image;
}

void IdleLedger::book(const HostStay& stay, const BusyTime& busy, Image& image) {
  const auto idle_ns = [&](std::uint64_t from, std::uint64_t to) {
    return static_cast<double>(to - from) - busy.busy_ns_within(from, to);
  };
  const auto idle_seconds_until = [&](std::uint64_t to) {
    return stay.weight * 1e-9 *
           (stay.unseen_ns * idle_ns(stay.from_ns, stay.from_ns + 1) + idle_ns(stay.from_ns, to));
  };
  if (stay.last_wait != nullptr && stay.from_ns < stay.blamed_until_ns) {
    const double blamed = idle_seconds_until(std::min(stay.to_ns, stay.blamed_until_ns));
    Idle& wait = image[stay.last_wait];
    wait.seconds_after += blamed;
    wait.heaviest_after = std::max(wait.heaviest_after, blamed);
  }
  const double seconds = idle_seconds_until(stay.to_ns);
  Idle& idle = image[stay.node];
  idle.seen_seconds +=
      stay.weight * 1e-9 * (stay.unseen_ns + static_cast<double>(stay.to_ns - stay.from_ns));
  idle.seconds += seconds;
  if (stay.node->number >= limits::sliced_paths) return;
  idle.slices.add(
      Sliced::gpu_idle_seconds, seconds,
      {static_cast<double>(stay.from_ns) * 1e-9, static_cast<double>(stay.to_ns) * 1e-9});
}

}  // namespace kp
