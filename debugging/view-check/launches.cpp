#include "view-check/launches.hpp"

#include <algorithm>

#include "base/text/escape.hpp"
#include "base/text/units.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"
#include "kp/output.hpp"

namespace kp::view_check {

std::string Launch::text() const {
  std::string name = "kernel \"" + printable_label(label) + '"';
  if (is_copy) {
    name = "the deep copy to \"" + printable(label) + "\" from " +
           (is_scalar_side(source) ? "a scalar" : '"' + printable(source) + '"');
  }
  return name + " (" + (call > 0 ? "call " + std::to_string(call) + ", " : "") + "launch " +
         std::to_string(number) + ')';
}

void Launches::push_region(const Span& region) {
  auto& regions = regions_[region.begin.thread];
  regions.push_back(std::make_shared<Region>(
      Region{region.id, std::string(region.label), regions.empty() ? nullptr : regions.back()}));
}

void Launches::pop_region(const Span& region) {
  auto& regions = regions_[region.begin.thread];
  const auto found = std::find_if(regions.rbegin(), regions.rend(),
                                  [&](const auto& open) { return open->span_id == region.id; });
  if (found != regions.rend()) regions.erase(std::next(found).base());
}

bool Launches::is_chosen(const Span& span) {
  if (!options_.kernels) return true;
  std::atomic<Choice>& choice = choices_[span.label_id];
  if (choice == Choice::not_asked || span.label_id == Span::no_label_id) {
    const std::string name = span.kind == Kind::copy ? "deep_copy" : display_name(span.label);
    choice = options_.chooses_kernel(name) ? Choice::chosen : Choice::left_out;
  }
  return choice == Choice::chosen;
}

bool Launches::is_step_of_open_launch(const Span& span) const {
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const SharedLaunch& launch) {
    return launch->thread == span.begin.thread;
  });
  if (found == open_.rend() || span.kind == Kind::copy) return false;
  const Launch& around = **found;
  return around.is_copy ? is_step_of_operation(span.kind, span.label, Kind::copy, around.label)
                        : is_part_of_kernel(span.label, around.label);
}

std::shared_ptr<Launch> Launches::begin(const Span& span) {
  if (is_step_of_open_launch(span)) return nullptr;
  auto launch = std::make_shared<Launch>();
  launch->span_id = span.id;
  launch->thread = span.begin.thread;
  launch->number = ++count_;
  launch->call = span.label_id == Span::no_label_id ? 0 : ++calls_[span.label_id];
  launch->is_checked =
      count_ >= options_.first_launch && is_chosen(span) && count_chosen_++ % options_.every == 0;
  launch->is_copy = span.kind == Kind::copy;
  launch->label = span.label;
  if (launch->is_copy) launch->source = span.copy->from.label;
  const auto& regions = regions_[span.begin.thread];
  if (!regions.empty()) launch->region = regions.back();
  open_.push_back(launch);
  return launch;
}

SharedLaunch Launches::find(const Span& span) const {
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const SharedLaunch& launch) {
    return launch->span_id == span.id;
  });
  return found == open_.rend() ? nullptr : *found;
}

void Launches::close(const SharedLaunch& launch) {
  const auto found = std::find(open_.rbegin(), open_.rend(), launch);
  if (found != open_.rend()) open_.erase(std::next(found).base());
}

// It may have written after a check that another launch made while it ran.
void Launches::end_unchecked(const SharedLaunch& launch) {
  close(launch);
  last_checked_ = std::min(last_checked_, launch->number - 1);
}

Interval Launches::interval_until(std::uint64_t last_begun, const SharedLaunch& current) const {
  Interval interval;
  if (last_begun > last_checked_) interval.holds = Interval::Holds::several_launches;
  interval.previous = last_ended_;
  interval.current = current;
  const auto other = std::find_if(open_.rbegin(), open_.rend(),
                                  [&](const SharedLaunch& launch) { return launch != current; });
  if (other != open_.rend()) interval.unfinished = *other;
  interval.last_checked = last_checked_;
  interval.last_begun = last_begun;
  return interval;
}

Interval Launches::interval_until_now() const { return interval_until(count_, nullptr); }

Interval Launches::interval_before(const SharedLaunch& launch) {
  Interval interval = interval_until(launch->number - 1, launch);
  last_checked_ = std::max(last_checked_, launch->number);
  return interval;
}

Interval Launches::interval_through(const SharedLaunch& launch) {
  close(launch);
  Interval interval = interval_until(count_, launch);
  if (last_checked_ >= count_) {
    interval.holds = Interval::Holds::one_launch;
  } else {
    interval.last_checked = std::min(last_checked_, launch->number - 1);
  }
  last_checked_ = count_;
  last_ended_ = launch;
  return interval;
}

}  // namespace kp::view_check
