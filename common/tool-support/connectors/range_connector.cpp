#include "tool-support/connectors/range_connector.hpp"

namespace kp {

void RangeConnector::begin(const Span& span) {
  if (!vendor_is_alive()) return;
  if (span.kind == Kind::fence) return start_in(fences_, span.id, span.label);
  stacks_.open(RangeStacks::Key(span), std::string(span.label));
}

void RangeConnector::end(const Span& span) {
  if (!vendor_is_alive()) return;
  if (span.kind == Kind::fence) return stop_in(fences_, span.id);
  stacks_.close(RangeStacks::Key(span));
}

void RangeConnector::section(const SectionEvent& event) {
  if (!vendor_is_alive()) return;
  if (event.action == SectionEvent::Action::start) start_in(sections_, event.id, event.label);
  if (event.action == SectionEvent::Action::stop) stop_in(sections_, event.id);
}

void RangeConnector::mark(const Mark& mark) {
  if (vendor_is_alive()) put_mark(mark.label.data());
}

void RangeConnector::tell_start() { put_mark("Kokkos::Initialization Complete"); }

void RangeConnector::tell_finish() {
  stacks_.close_all();
  put_mark("Kokkos::Finalization Complete");
}

void RangeConnector::start_in(RangeIds& running, std::uint64_t id, std::string_view label) {
  const std::uint64_t range = start_range(label.data());
  const std::lock_guard lock(mutex_);
  running[id] = range;
}

void RangeConnector::stop_in(RangeIds& running, std::uint64_t id) {
  std::unique_lock lock(mutex_);
  const auto range = running.extract(id);
  lock.unlock();
  if (range) stop_range(range.mapped());
}

}  // namespace kp
