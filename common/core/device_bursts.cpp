// The `DeviceDispatcher`'s part in a light run, which times the GPU only in bursts. A burst begins
// and ends where the application itself has waited for the GPU. So kp adds no wait, which could
// deadlock, and each call is wholly inside a burst or outside.
#include <unistd.h>

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/kept_errno.hpp"
#include "base/text/units.hpp"
#include "core/device_dispatcher.hpp"
#include "core/interceptions.hpp"

namespace kp {
namespace {

std::uint64_t ns_of(double seconds) {
  constexpr double never = 1e18;
  return static_cast<std::uint64_t>(std::min(seconds * 1e9, never));
}

bool launches_on_gpu(const Node& node) { return node.key.traits.part == SpanPart::launch; }

bool has_launched_on_gpu(const ThreadState& thread) {
  const Node* node = thread.spans.newest_node();
  while (node != nullptr && !launches_on_gpu(*node)) node = node->older;
  return node != nullptr;
}

}  // namespace

void DeviceDispatcher::start_bursts(bool has_counters) {
  try {
    if (has_counters) throw std::runtime_error("its counters are being sampled");
    if (chain_.has([&](const LoadedTool& loaded) {
          return is_wanted_by(loaded) &&
                 !(loaded.is_reporter() && loaded.reporter->wants_details());
        }))
      throw std::runtime_error("another tool wants all of its times");
    monitor_.get()->prepare_to_pause();
  } catch (...) {
    bursts_note_ = note_failed_measurement("no-light-timing", "the GPU cannot be timed in bursts",
                                           ", so it is timed throughout");
    return;
  }
  const double now = seconds_of(clock_.now_ns());
  const auto seed = static_cast<unsigned>(clock_.now_ns()) + static_cast<unsigned>(getpid());
  schedule_ = BurstSchedule(
      read_number(setting::light_gap_seconds, 0).value_or(BurstSchedule::default_gap_seconds),
      seed);
  const std::lock_guard lock(ledger_mutex_);
  bursts_.begin_burst(0, calls_so_far());
  switch_due_ns_ = ns_of(now + schedule_.first_burst_seconds());
  skips_host_fences_ = chain_.listeners(topic::fences, chain_.selectors().size()).empty();
}

void DeviceDispatcher::see_fence_slow(ThreadState& thread, std::uint32_t device) {
  if (is_global_fence(device) && fencer_.part_timed_on(device) == SpanPart::launch)
    thread_to_switch_ = &thread;
}

void DeviceDispatcher::switch_burst(ThreadState& thread) {
  const OpenSpan* around = thread.spans.top();
  if (around != nullptr && around->kind() == Kind::copy) return;  // Its end will come here too.
  thread_to_switch_ = nullptr;
  if (around != nullptr && around->kind() != Kind::region) return;
  const NoCancellation no_cancellation;
  const KeptErrno kept_errno;
  const std::lock_guard lock(monitor_mutex_);
  if (has_stopped_ || has_failed_ || clock_.now_ns() < switch_due_ns_) return;
  try {
    accountant_.do_own_work(&thread, [&] { is_paused_ ? begin_burst() : end_burst(thread); });
  } catch (...) {
    switch_due_ns_ = UINT64_MAX;
    const std::string when = " from " + seconds_text(seconds_of(clock_.now_ns())) + " on";
    bursts_note_ =
        is_paused_
            ? note_failed_measurement("bursts-ended", "the GPU is not timed" + when,
                                      ", so its later times are guessed from earlier ones")
            : note_failed_measurement("no-light-timing", "the GPU is timed throughout" + when,
                                      ", since it is not safe to detach from it");
  }
}

void DeviceDispatcher::begin_burst() {
  monitor_.get()->resume();
  const std::lock_guard lock(ledger_mutex_);
  BurstLedger::Calls calls = calls_so_far();
  attached_since_ns_ = clock_.now_ns();
  const double now = seconds_of(attached_since_ns_);
  bursts_.begin_burst(now, std::move(calls));
  switch_due_ns_ = ns_of(now + schedule_.burst_seconds_at(now));
  is_paused_ = false;
}

void DeviceDispatcher::end_burst(const ThreadState& thread) {
  for (const ThreadState* other = threads_.newest(); other != nullptr; other = other->older) {
    if (other != &thread && has_launched_on_gpu(*other)) {
      monitor_.get()->never_pause();
      throw std::runtime_error("several threads use it");
    }
  }
  const double now = seconds_of(clock_.now_ns());
  if (!monitor_.get()->can_pause_now()) return;
  is_switching_ = true;
  monitor_.get()->pause();
  const std::lock_guard lock(ledger_mutex_);
  enter_launches();
  ledger_->close();
  bursts_.end_burst(now, calls_so_far(), ledger_->image(true, std::nullopt));
  // The vendor's ids start again with each burst.
  ledger_.emplace(recorder_);
  const std::lock_guard launches_lock(launches_mutex_);
  launches_so_far_ = 0;
  switch_due_ns_ = ns_of(now + schedule_.draw_gap_at(now));
  is_paused_ = true;
  is_switching_ = false;
}

BurstLedger::Calls DeviceDispatcher::calls_so_far() const {
  BurstLedger::Calls calls;
  for (const ThreadState* thread = threads_.newest(); thread != nullptr; thread = thread->older) {
    for (const Node* node = thread->spans.newest_node(); node != nullptr; node = node->older) {
      if (launches_on_gpu(*node) || node->key.traits.kind == Kind::copy)
        calls[node] = node->totals.calls;
    }
  }
  return calls;
}

/// The caller holds the ledger's lock.
DeviceLedger::Image DeviceDispatcher::estimate_with(DeviceLedger::Image current) const {
  const double now = seconds_of(std::min<std::uint64_t>(clock_.now_ns(), stopped_at_ns_));
  const BurstLedger::Calls calls = calls_at_stop_ ? *calls_at_stop_ : calls_so_far();
  BurstLedger bursts = bursts_;
  if (!is_paused_) bursts.end_burst(now, calls, std::move(current));
  return std::move(bursts).estimate(now, calls);
}

}  // namespace kp
