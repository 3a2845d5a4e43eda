#include "tool-support/timelines/timeline.hpp"

#include <algorithm>
#include <utility>

#include "base/no_cancellation.hpp"
#include "base/system/blocked_signals.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/names.hpp"
#include "model/device_use.hpp"
#include "tool-support/timelines/shifted_format.hpp"

namespace kp {
namespace {

/// Viewers guess the order of equal times, and a coarse clock gives many. So two begins or ends on
/// a track are moved at least this far apart. A gap of 1 would be lost in JSON readers, which add
/// and scale the times as doubles.
constexpr std::uint64_t gap_ns = 4;

}  // namespace

/// A span's exact begin comes with its end. The time here is the enclosing span's exact begin.
inline void Timeline::Thread::begin(const Span& span) {
  latest_ns = std::max(latest_ns, span.begin.ns) + gap_ns;
  open.emplace_back(span.id, latest_ns);
}

/// For a span that nests with the others on the thread's track.
inline Slice Timeline::Thread::place(const Span& span, const Begun& begun) {
  const std::uint64_t begin_ns = std::max(span.begin.ns, begun.earliest_ns);
  latest_ns = std::max(span.end_ns, std::max(begin_ns, latest_ns) + gap_ns);
  return {number, begin_ns, latest_ns};
}

Timeline::Timeline(std::unique_ptr<const TraceFormat> format,
                   std::function<std::string()> file_name)
    : format_(std::move(format)), file_(std::move(file_name), format_->header(), buffer_count) {}

/// Calls `write(RecordBuffer&, Thread&)` under the lock of the thread's buffer.
template <class Write>
void Timeline::append(std::uint32_t number, std::uint64_t now_ns, Write write) {
  file_.append(number % buffer_count, now_ns, [&](RecordBuffer& bytes) {
    Thread* known = find_thread(number);
    write(bytes, known != nullptr ? *known : add_thread(bytes, number));
  });
}

inline Timeline::Thread* Timeline::find_thread(std::uint32_t number) {
  for (Thread& thread : threads_by_buffer_[number % buffer_count]) {
    if (thread.number == number) return &thread;
  }
  return nullptr;
}

[[gnu::noinline]] Timeline::Thread& Timeline::add_thread(RecordBuffer& bytes,
                                                         std::uint32_t number) {
  settle_zero();
  const std::string name = "thread " + std::to_string(number);
  format_->append_track(bytes, {Track::Type::thread, number, name});
  return threads_by_buffer_[number % buffer_count].emplace_front(
      Thread{number, 0, {}, {name + ", not nested"}});
}

[[gnu::noinline]] void Timeline::settle_zero() {
  if (is_zero_settled_) return;
  // A signal handler that finalizes must not find the format half replaced.
  const BlockedSignals blocked(all_signals());
  const NoCancellation no_cancellation;
  const std::lock_guard lock(zero_mutex_);
  if (is_zero_settled_) return;
  if (const std::optional<std::int64_t> offset_ns = shared_zero_.offset_ns(*this))
    format_ = std::make_unique<ShiftedFormat>(std::move(format_), *offset_ns);
  is_zero_settled_ = true;
}

void Timeline::begin(const Span& span) {
  if (file_.has_failed()) return;  // No end would remove the span again.
  if (span.copy == nullptr) {
    const std::lock_guard lock(file_.mutex_of(span.begin.thread % buffer_count));
    if (Thread* thread = find_thread(span.begin.thread)) return thread->begin(span);
  }
  begin_slow(span);
}

/// For a thread's first event, and for a copy.
[[gnu::noinline]] void Timeline::begin_slow(const Span& span) {
  append(span.begin.thread, span.begin.ns, [&](RecordBuffer& /*bytes*/, Thread& thread) {
    thread.begin(span);
    if (span.copy == nullptr) return;
    thread.open.back().to = span.copy->to.pointer;
    thread.open.back().from = span.copy->from.pointer;
  });
}

void Timeline::end(const Span& span) {
  append(span.begin.thread, span.end_ns, [&](RecordBuffer& bytes, Thread& thread) {
    const std::string* name = encoded_names_[span.label_id];
    if (name == nullptr || span.copy != nullptr || span.ending != Ending::in_order ||
        thread.open.empty() || thread.open.back().id != span.id)
      return end_slow(bytes, thread, span);
    const Slice slice = thread.place(span, thread.open.back());
    thread.open.pop_back();
    append_span(bytes, span, *name, slice);
  });
}

[[gnu::noinline]] void Timeline::end_slow(RecordBuffer& bytes, Thread& thread, const Span& span) {
  const auto found = std::partition_point(thread.open.begin(), thread.open.end(),
                                          [&](const Begun& open) { return open.id < span.id; });
  // A span can end twice if its thread runs during finalize.
  if (found == thread.open.end() || found->id != span.id) return;
  const Begun begun = *found;
  thread.open.erase(found);
  if (span.kind == Kind::mpi && span.ending == Ending::in_order && is_mpi_poll(span.label))
    return add_poll(bytes, thread, span, begun);

  const Slice slice = span.ending == Ending::in_order || span.kind == Kind::region
                          ? thread.place(span, begun)
                          : place_on_lane(bytes, thread.not_nested, span.begin.ns, span.end_ns);
  Span whole = span;
  Copy copy;
  if (span.copy != nullptr) {
    copy = *span.copy;
    copy.to.pointer = begun.to;
    copy.from.pointer = begun.from;
    whole.copy = &copy;
  }
  std::string uncached;
  append_span(bytes, whole, name_of(span, uncached), slice);
}

void Timeline::add_poll(RecordBuffer& bytes, Thread& thread, const Span& span, const Begun& begun) {
  const Slice poll = thread.place(span, begun);
  Slice& run = thread.polls.slice;
  // Any other begin or end since the last poll has moved the track's time on.
  const bool follows_directly = run.end_ns != 0 && begun.earliest_ns == run.end_ns + gap_ns;
  if (follows_directly && poll.begin_ns - run.end_ns <= PollRun::longest_pause_ns) {
    run.end_ns = poll.end_ns;
    return;
  }
  write_polls(bytes, thread);
  run = poll;
  if (!has_seen_polls_) has_seen_polls_ = true;
}

void Timeline::write_polls(RecordBuffer& bytes, Thread& thread) {
  const PollRun polls = std::exchange(thread.polls, {});
  if (!polls.is_worth_showing()) return;
  Span span;
  span.kind = Kind::mpi;
  span.label = PollRun::label;
  format_->append_span(bytes, span, format_->name_of(span), polls.slice);
}

[[gnu::cold]] void Timeline::write_all_polls() {
  if (!has_seen_polls_) return;
  for (std::size_t buffer = 0; buffer < buffer_count; ++buffer) {
    file_.append(buffer, 0, [&](RecordBuffer& bytes) {
      for (Thread& thread : threads_by_buffer_[buffer]) write_polls(bytes, thread);
    });
  }
}

void Timeline::flush() {
  write_all_polls();
  file_.flush();
}

void Timeline::finish() {
  write_all_polls();
  file_.close(footer_);
}

[[gnu::always_inline]] inline void Timeline::append_span(RecordBuffer& bytes, const Span& span,
                                                         std::string_view name,
                                                         const Slice& slice) const {
  if (device_type(span.device) == timed_back_end_ && is_kernel(span.kind))
    return format_->append_launch(bytes, name, slice);
  format_->append_span(bytes, span, name, slice);
}

/// The name of a label without an id is put in `uncached`. So is that of a region that is named
/// like an MPI poll: the two share an id, and a cached name would let the polls past `end_slow`.
const std::string& Timeline::name_of(const Span& span, std::string& uncached) {
  if (span.label_id == Span::no_label_id) return uncached = format_->name_of(span);
  std::atomic<const std::string*>& cached = encoded_names_[span.label_id];
  if (cached == nullptr) {
    if (is_mpi_poll(span.label)) return uncached = format_->name_of(span);
    const auto* name = new std::string(format_->name_of(span));
    if (const std::string* none = nullptr; !cached.compare_exchange_strong(none, name)) delete name;
  }
  return *cached;
}

Slice Timeline::place_on_lane(RecordBuffer& bytes, LaneGroup& group, std::uint64_t begin_ns,
                              std::uint64_t end_ns) {
  end_ns = std::max(end_ns, begin_ns + gap_ns);
  const std::size_t lane = group.lanes.place(begin_ns, end_ns + gap_ns);
  if (lane == group.track_by_lane.size()) {
    const std::uint32_t track = group.track_by_lane.emplace_back(next_track_++);
    format_->append_track(bytes, {Track::Type::lane, track, group.name});
  }
  return {group.track_by_lane[lane], begin_ns, end_ns};
}

void Timeline::memory(const MemoryEvent& event) {
  // The file does not keep the order of different threads' samples, so their times must show it.
  MemoryEvent sample = event;
  sample.when.ns = latest_sample_ns_ = std::max(event.when.ns, latest_sample_ns_ + gap_ns);
  const std::size_t known_counters = counter_by_space_.size();
  append(event.when.thread, event.when.ns, [&](RecordBuffer& bytes, Thread& /*thread*/) {
    auto counter = counter_by_space_.find(event.space);
    if (counter == counter_by_space_.end()) {
      const std::string name = std::string(name_or_unnamed(event.space)) + " memory";
      const Track track{Track::Type::counter, next_track_++, name};
      counter = counter_by_space_.emplace(event.space, track).first;
      format_->append_track(bytes, track);
    }
    format_->append_memory(bytes, sample, counter->second);
  });
  // All threads use a counter, so its declaration must reach the file before any other buffer does.
  if (counter_by_space_.size() > known_counters) file_.flush();
}

void Timeline::section(const SectionEvent& event) {
  settle_zero();
  if (event.action != SectionEvent::Action::stop) return;
  file_.append(common_buffer, event.when.ns, [&](RecordBuffer& bytes) {
    const Slice slice = place_on_lane(bytes, sections_, event.start_ns, event.when.ns);
    format_->append_section(bytes, event.label, slice);
  });
}

void Timeline::mark(const Mark& mark) {
  append(mark.when.thread, mark.when.ns,
         [&](RecordBuffer& bytes, Thread& /*thread*/) { format_->append_mark(bytes, mark); });
}

void Timeline::dual_view(const DualViewEvent& event) {
  append(event.when.thread, event.when.ns,
         [&](RecordBuffer& bytes, Thread& /*thread*/) { format_->append_dual_view(bytes, event); });
}

void Timeline::device_span(const DeviceSpan& work) {
  settle_zero();
  Span named;
  named.label = work.label;
  named.label_id = work.label_id;
  std::string route_name;
  if (work.kind == Kind::copy) {
    const CopyRoute route = CopyRoute::of(work.label);
    named.label = route_name.append(route.from).append("->").append(route.to);
    named.label_id = Span::no_label_id;
  }
  std::string uncached;
  file_.append(common_buffer, work.end_ns, [&](RecordBuffer& bytes) {
    LaneGroup& stream = streams_[{work.gpu, work.stream}];
    if (stream.name.empty()) stream.name = stream_name(work.gpu, work.stream);
    const Slice slice = place_on_lane(bytes, stream, work.begin_ns, work.end_ns);
    format_->append_device_work(bytes, work.kind, name_of(named, uncached), slice);
  });
}

}  // namespace kp
