#include "tool-support/timelines/track_layout.hpp"

#include <algorithm>
#include <utility>

#include "kokkos/names.hpp"
#include "model/device_use.hpp"

namespace kp {
namespace {

std::string thread_name(std::uint32_t number) { return "thread " + std::to_string(number); }

}  // namespace

void TrackLayout::begin(const Span& span) {
  Thread& thread = thread_numbered(span.begin.thread);
  if (!thread.open.empty() && thread.open.back().id >= span.id) return;
  // The time that counts comes with the end. An enclosing span's is at most the one given here.
  thread.latest_ns = std::max(thread.latest_ns, span.begin.ns) + gap_ns;
  const Copy* copy = span.copy;
  thread.open.push_back({span.id, thread.latest_ns, copy != nullptr ? copy->to.pointer : nullptr,
                         copy != nullptr ? copy->from.pointer : nullptr});
}

std::optional<TrackLayout::Placed> TrackLayout::end(const Span& span) {
  const std::uint32_t number = span.begin.thread;
  Thread& thread = thread_numbered(number);
  if (is_kernel(span.kind) && std::exchange(thread.last_kernel, span.id) == span.id)
    return std::nullopt;
  auto after = thread.open.end();
  while (after != thread.open.begin() && after[-1].id > span.id) --after;
  Begun begun{span.id, thread.latest_ns + gap_ns, nullptr, nullptr};
  if (after != thread.open.begin() && after[-1].id == span.id) {
    begun = after[-1];
    thread.open.erase(after - 1);
  } else if (!is_kernel(span.kind)) {
    return std::nullopt;
  }

  if (span.kind != Kind::region && span.ending != Ending::in_order) {
    return Placed{place_beside(number, span), begun.to, begun.from};
  }
  const std::uint64_t begin_ns = std::max(span.begin.ns, begun.earliest_ns);
  thread.latest_ns = std::max(span.end_ns, std::max(begin_ns, thread.latest_ns) + gap_ns);
  return Placed{{number, begin_ns, thread.latest_ns}, begun.to, begun.from};
}

Slice TrackLayout::section(std::uint64_t begin_ns, std::uint64_t end_ns) {
  return place_in(section_lanes_, "sections", begin_ns, end_ns);
}

Slice TrackLayout::on_stream(std::uint32_t gpu, std::uint32_t stream, std::uint64_t begin_ns,
                             std::uint64_t end_ns) {
  auto& [name, lanes] = streams_[{gpu, stream}];
  if (name.empty()) name = stream_name(gpu, stream);
  return place_in(lanes, name, begin_ns, end_ns);
}

const Track& TrackLayout::counter_of(std::string_view space) {
  const auto known = counter_by_space_.find(space);
  if (known != counter_by_space_.end()) return known->second;
  new_tracks_.push_back(
      {Track::Type::counter, next_track_++, std::string(name_or_unnamed(space)) + " memory"});
  return counter_by_space_.emplace(space, new_tracks_.back()).first->second;
}

TrackLayout::Thread& TrackLayout::thread_numbered(std::uint32_t number) {
  if (number >= threads_.size() || !threads_[number].has_track) add_thread(number);
  return threads_[number];
}

[[gnu::noinline]] void TrackLayout::add_thread(std::uint32_t number) {
  if (number >= threads_.size()) threads_.resize(std::size_t{number} + 1);
  threads_[number].has_track = true;
  new_tracks_.push_back({Track::Type::thread, number, thread_name(number)});
}

[[gnu::noinline]] Slice TrackLayout::place_beside(std::uint32_t thread, const Span& span) {
  return place_in(threads_[thread].lanes, thread_name(thread) + ", not nested", span.begin.ns,
                  span.end_ns);
}

Slice TrackLayout::place_in(LaneGroup& group, const std::string& name, std::uint64_t begin_ns,
                            std::uint64_t end_ns) {
  end_ns = std::max(end_ns, begin_ns + gap_ns);
  const std::size_t lane = group.lanes.place(begin_ns, end_ns + gap_ns);
  if (lane == group.track_by_lane.size()) {
    group.track_by_lane.push_back(next_track_);
    new_tracks_.push_back({Track::Type::lane, next_track_++, name});
  }
  return {group.track_by_lane[lane], begin_ns, end_ns};
}

}  // namespace kp
