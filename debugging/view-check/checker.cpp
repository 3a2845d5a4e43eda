#include "view-check/checker.hpp"

#include <csignal>
#include <utility>

#include "base/process_state.hpp"
#include "base/system/kept_errno.hpp"
#include "base/text/units.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kp/output.hpp"

namespace kp::view_check {

Checker::Checker(std::function<void()> wait_for_devices)
    : wait_for_devices_(std::move(wait_for_devices)) {}

/// Runs `work` under the lock, and then raises the user's signal if it made the first finding.
template <class Work>
void Checker::exclusively(Work work) {
  const KeptErrno kept_errno;
  std::unique_lock lock(mutex_);
  // A signal handler that finalizes Kokkos may have interrupted this thread's own work.
  if (std::exchange(is_busy_, true)) return;
  const bool had_findings = !report_.is_empty();
  work();
  is_busy_ = false;
  const bool has_first_finding = !had_findings && !report_.is_empty();
  lock.unlock();
  if (has_first_finding && options_.signal != 0) std::raise(options_.signal);
}

void Checker::check(const Interval& interval) {
  ++checks_;
  report_.add(views_.check_all(), interval);
}

void Checker::begin(const Span& span) {
  if (span.kind == Kind::region) return exclusively([&] { launches_.push_region(span); });
  std::shared_ptr<Launch> launch;
  exclusively([&] {
    views_.locate_new(span.begin.thread);
    launch = launches_.begin(span);
  });
  // A sparse search cannot name the writer anyway, so it needs no check here.
  if (!launch || !launch->is_checked || options_.every > 1) return;
  std::string stack = options_.takes_backtraces ? stacks_.here() : "";
  wait_for_devices_();
  exclusively([&] {
    launch->stack = std::move(stack);
    check(launches_.interval_before(launch));
  });
}

void Checker::end(const Span& span) {
  if (span.kind == Kind::region) return exclusively([&] { launches_.pop_region(span); });
  SharedLaunch launch;
  exclusively([&] { launch = launches_.find(span); });
  if (!launch) return;
  if (!launch->is_checked || span.ending == Ending::unfinished)
    return exclusively([&] { launches_.end_unchecked(launch); });
  wait_for_devices_();
  exclusively([&] { check(launches_.interval_through(launch)); });
}

// Kokkos's own memory is left alone: its scratch space holds infinities on purpose.
void Checker::memory(const MemoryEvent& event) {
  if (event.is_free) {
    return exclusively([&] {
      const std::vector<Finding> findings = views_.remove(event, launches_.has_reached_start());
      if (!findings.empty()) report_.add(findings, launches_.interval_until_now());
    });
  }
  if (event.pointer == nullptr || is_kokkos_own(event.label) || !options_.chooses_view(event.label))
    return;
  std::string stack = options_.takes_backtraces ? stacks_.here() : "";
  exclusively([&] { views_.add(event, std::move(stack)); });
}

void Checker::finish() {
  exclusively([&] {
    if (is_process_exiting()) views_.forget_gpu_views();
    if (launches_.has_reached_start()) check(launches_.interval_until_now());
    if (!report_.is_empty()) return report_.print_spread();
    print_banner("KokkosP: view-check found nothing in " + counted(checks_, "check") + " of " +
                 counted(views_.count_added(), "View") + '\n');
  });
}

}  // namespace kp::view_check
