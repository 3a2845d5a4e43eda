#include "tool-support/timelines/timeline.hpp"

#include "kokkos/copy_route.hpp"

namespace kp {

Timeline::Timeline(std::unique_ptr<const TraceFormat> format,
                   std::function<std::string()> file_name)
    : format_(std::move(format)), file_(std::move(file_name), format_->header()) {}

void Timeline::begin(const Span& span) {
  file_.append(span.begin.ns, [&](std::string& /*bytes*/) { layout_.begin(span); });
}

void Timeline::end(const Span& span) {
  file_.append(span.end_ns, [&](std::string& bytes) {
    const std::optional<TrackLayout::Placed> placed = layout_.end(span);
    if (!placed) return;
    declare_new_tracks(bytes);
    if (span.copy != nullptr) return append_copy(bytes, span, *placed);
    if (device_type(span.device) == timed_back_end_ && is_kernel(span.kind))
      return format_->append_launch(bytes, name_of(span), placed->slice);
    format_->append_span(bytes, span, name_of(span), placed->slice);
  });
}

[[gnu::noinline]] void Timeline::append_copy(std::string& bytes, Span span,
                                             const TrackLayout::Placed& placed) {
  Copy copy = *span.copy;
  copy.to.pointer = placed.to;
  copy.from.pointer = placed.from;
  span.copy = &copy;
  format_->append_span(bytes, span, name_of(span), placed.slice);
}

void Timeline::memory(const MemoryEvent& event) {
  file_.append(event.when.ns, [&](std::string& bytes) {
    layout_.use_thread(event.when.thread);
    const Track& counter = layout_.counter_of(event.space);
    declare_new_tracks(bytes);
    format_->append_memory(bytes, event, counter);
  });
}

void Timeline::section(const SectionEvent& event) {
  if (event.action != SectionEvent::Action::stop) return;
  file_.append(event.when.ns, [&](std::string& bytes) {
    const Slice slice = layout_.section(event.start_ns, event.when.ns);
    declare_new_tracks(bytes);
    format_->append_section(bytes, event.label, slice);
  });
}

void Timeline::mark(const Mark& mark) {
  file_.append(mark.when.ns, [&](std::string& bytes) {
    layout_.use_thread(mark.when.thread);
    declare_new_tracks(bytes);
    format_->append_mark(bytes, mark);
  });
}

void Timeline::dual_view(const DualViewEvent& event) {
  file_.append(event.when.ns, [&](std::string& bytes) {
    layout_.use_thread(event.when.thread);
    declare_new_tracks(bytes);
    format_->append_dual_view(bytes, event);
  });
}

void Timeline::device_span(const DeviceSpan& work) {
  Span named;
  named.label = work.label;
  named.label_id = work.label_id;
  std::string route_name;
  if (work.kind == Kind::copy) {
    const CopyRoute route = CopyRoute::of(work.label);
    named.label = route_name.append(route.from).append("->").append(route.to);
    named.label_id = Span::no_label_id;
  }
  file_.append(work.end_ns, [&](std::string& bytes) {
    const Slice slice = layout_.on_stream(work.gpu, work.stream, work.begin_ns, work.end_ns);
    declare_new_tracks(bytes);
    format_->append_device_work(bytes, work.kind, name_of(named), slice);
  });
}

void Timeline::finish() { file_.close(format_->footer()); }

void Timeline::declare_new_tracks(std::string& bytes) {
  layout_.take_new_tracks([&](const Track& track) { format_->append_track(bytes, track); });
}

const std::string& Timeline::name_of(const Span& span) {
  const bool is_known =
      span.label_id < name_by_label_id_.size() && !name_by_label_id_[span.label_id].empty();
  return is_known ? name_by_label_id_[span.label_id] : encode_name(span);
}

[[gnu::noinline]] const std::string& Timeline::encode_name(const Span& span) {
  if (span.label_id == Span::no_label_id) return uncached_name_ = format_->name_of(span);
  if (span.label_id >= name_by_label_id_.size()) {
    name_by_label_id_.resize(std::size_t{span.label_id} + 1);
  }
  return name_by_label_id_[span.label_id] = format_->name_of(span);
}

}  // namespace kp
