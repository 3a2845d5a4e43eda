#include "core/accountant.hpp"

#include <cmath>

#include "base/settings.hpp"
#include "base/system/host_resources.hpp"
#include "base/system/kept_errno.hpp"
#include "core/backlog.hpp"
#include "core/device_dispatcher.hpp"

namespace kp {
namespace {

/// On average. Where a checkpoint is slow, as under a sandbox's system calls, looks are rarer.
constexpr double least_ns_between_looks = 250'000;
/// Looks are for a GPU's idle time, and for waits that no sampler tells of.
constexpr double ns_between_needless_looks = 8e6;
constexpr double share_of_time_for_looks = 0.002;
/// Samples and backtraces cost up to 0.7% together. A light run is long, and can do with fewer.
constexpr int light_thinning = 8;

class AccountChange {
 public:
  explicit AccountChange(ThreadAccount& account) : account_(account), lock_(account.mutex) {
    account_.is_changing = true;
  }
  ~AccountChange() { account_.is_changing = false; }
  AccountChange(const AccountChange&) = delete;
  AccountChange& operator=(const AccountChange&) = delete;

 private:
  ThreadAccount& account_;
  std::lock_guard<ReentrantMutex> lock_;
};

void book_time_off_core(ThreadAccount& account, Whereabouts where, std::uint64_t now_ns) {
  const ThreadUsage::Gap gap = account.usage ? account.usage->take(now_ns) : ThreadUsage::Gap{};
  if (account.is_starter) account.waiting_ns += gap.waiting_ns;
  if (gap.waiting_ns > 0 && account.sees_switches())
    account.waiting_ns_by_node[where.node] += gap.waiting_ns;
  if (account.is_host_time(where))
    account.host.add_gap(where.node, gap, {seconds_of(account.checkpoint_ns), seconds_of(now_ns)});
}

void end_slices(ThreadState& thread, double now, double seconds_per_tick) {
  SliceLedger& slices = thread.account.slices;
  const double until = std::max(slices.end_of_slice(), slices.begin_of_slice_at(now));
  for (const Node* node = thread.spans.newest_node(); node != nullptr && slices.is_complete();
       node = node->older)
    slices.book_closed(*node, node->totals, seconds_per_tick);
  thread.spans.for_each_open(
      [&](const OpenSpan& span) { slices.book_open(span, until, seconds_per_tick); });
  slices.start_slice(until);
}

}  // namespace

Accountant::Accountant(ToolChain& chain, bool is_passive)
    : is_on_(chain.wants_details() && !is_passive),
      takes_backtraces_(is_on_ && read_switch(setting::source_lines).value_or(true)),
      thinning_(is_on_ && read_switch(setting::gpu_light).value_or(false) ? light_thinning : 1) {
  if (!is_on_) return;
  interceptions_.start(chain);
  cores_ = usable_cores();
  code_.function_at(0);  // Lists the modules, which a signal handler could not.
  if (!read_switch(setting::host_samples).value_or(true)) return;
  const bool by_signal = read_switch(setting::sample_by_signal).value_or(false);
  try {
    const std::chrono::nanoseconds period = ThreadSampler::usual_period * thinning_;
    sampler_ = by_signal ? ThreadSampler::start_with_signal(period)
                         : ThreadSampler::start_with_perf(period);
    accounting_.with_samples = 1;
    accounting_.sample_seconds = std::chrono::duration<double>(period).count();
  } catch (...) {
    const std::string remedy =
        std::string(". That needs kernel.perf_event_paranoid at 2 or lower, or else ") +
        setting::sample_by_signal.variable + "=on";
    sampler_failure_ =
        note_failed_measurement("no-host-samples", "the host code cannot be sampled",
                                ", so its functions are not named" + (by_signal ? "" : remedy));
  }
}

void Accountant::start(ThreadState& thread, const Clock& clock, DeviceDispatcher& devices,
                       Backlog& backlog) {
  clock_ = &clock;
  devices_ = &devices;
  backlog_ = &backlog;
  if (!is_on_) return;
  starter_ = &thread;
  ThreadAccount& account = thread.account;
  account.is_starter = true;
  account.sampler = std::move(sampler_);
  if (account.sampler != nullptr) account.sampler_progress = &account.sampler->progress();
  checkpoint(thread, clock.now(), Event::none);
  accounting_.with_blocked = account.usage ? 1 : 0;
}

void Accountant::add_own_cost(ThreadAccount& account, Ticks begin, bool is_end) {
  if (is_on_) callback_timer_.add(ticks_between(begin, clock_->now()), is_end);
  account.callbacks_until_timed = is_on_ ? CallbackTimer::period : INT32_MAX;
}

void Accountant::after_begin_slow(ThreadState& thread, Node& node) {
  const Ticks begin = thread.spans.begin_of_top();
  if (thread.account.is_due(begin)) checkpoint(thread, begin, Event::begin);
  if (node.calls_until_backtrace < 0) {
    if (is_kernel(node.key.traits.kind)) see_back_end(back_end_of(thread.spans.top()->device));
    node.calls_until_backtrace =
        node.has_own_place() ? take_backtrace(&node, nullptr).calls_to_skip : INT32_MAX;
  }
  restart_top(thread, begin);
}

void Accountant::after_queued_begin(ThreadState& thread) {
  const Ticks begin = thread.spans.begin_of_top();
  checkpoint(thread, begin, Event::begin);
  restart_top(thread, begin);
}

SiteLedger::Draw Accountant::take_backtrace_ahead(ThreadState& thread, const void* stand_in) {
  const auto stop_if_due = [&](Event type) {
    const Ticks now = clock_->now();
    if (!thread.account.is_due(now)) return;
    backlog_->book();
    checkpoint(thread, now, type);
  };
  stop_if_due(Event::none);
  const SiteLedger::Draw draw = take_backtrace(stand_in, nullptr);
  stop_if_due(Event::own_work);
  return draw;
}

void Accountant::restart_top(ThreadState& thread, Ticks begin) {
  thread.spans.restart_top(clock_->now());
  // A sample or a wait for a core during kp's own work would be booked to the span at its end,
  // although the span starts only now. A checkpoint can itself lose the core, hence the loop.
  constexpr int most_restarts = 3;
  for (int count = 0; count < most_restarts && thread.account.has_sampler_moved(); ++count) {
    checkpoint(thread, begin, Event::backtrace);
    thread.spans.restart_top(clock_->now());
  }
}

/// By its first kernel, a back end has started its threads and bound them.
void Accountant::see_back_end(const BackEnd& back_end) {
  if (!is_on_ || back_end.is_asynchronous || has_threaded_back_end_) return;
  if (back_end.name == "Serial") {
    threads_ = 1;
  } else if (!has_threaded_back_end_.exchange(true)) {
    const KeptErrno kept_errno;
    const NoCancellation no_cancellation;
    threads_ = back_end.name == "OpenMP" ? openmp_threads() : 0;
    cores_ = usable_cores();
  }
}

void Accountant::see_costly_allocation(ThreadAccount& account, const MemoryEvent& event,
                                       const Label* label) {
  const std::uint64_t driver_ns = std::exchange(account.driver_allocation_ns, 0);
  if (!is_on_) return;
  if (driver_ns > 0 && label != nullptr && event.space != "Host")
    allocation_costs_.add_driver_time(*label, driver_ns);
  if (AllocationCosts::watches(event.space.data(), event.bytes))
    allocation_costs_.see_large_block(event, label);
}

SiteLedger::Draw Accountant::take_backtrace(const void* subject, const ThreadState* thread) {
  const NoCancellation no_cancellation;
  return takes_backtraces_ ? sites_.sample(subject, thread) : SiteLedger::Draw{};
}

void Accountant::checkpoint(ThreadState& thread, Ticks event, Event type) {
  ThreadAccount& account = thread.account;
  account.deadline = UINT64_MAX;  // It stays so if memory runs out below.
  if (!is_on_) return;
  const KeptErrno kept_errno;
  const std::uint64_t progress = account.sampler_progress->load(std::memory_order_relaxed);
  const bool has_sampler_moved = std::exchange(account.seen_progress, progress) != progress;
  const Whereabouts where =
      thread.spans.whereabouts(type == Event::begin || type == Event::backtrace ? 1 : 0);
  const Clock::Reading now = clock_->read_roughly();
  const double seconds_per_tick = now.seconds_per_tick();
  const double event_seconds = static_cast<double>(event) * seconds_per_tick;
  const auto event_ns = static_cast<std::uint64_t>(event_seconds * 1e9);
  const Period period{seconds_of(account.checkpoint_ns), seconds_of(now.ns)};
  std::optional<HostStay> stay;
  {
    const AccountChange change(account);
    if (!std::exchange(account.has_thread, true)) account.usage = ThreadUsage::start(now.ns);
    if (has_sampler_moved || !account.sees_switches()) book_time_off_core(account, where, now.ns);
    account.checkpoint_ns = now.ns;
    if (event_seconds >= account.slices.end_of_slice())
      end_slices(thread, event_seconds, seconds_per_tick);
    if (event_ns >= account.look_ns) stay = take_look(account, where, event_ns, now);
    // That work may have begun a burst, which needs looks more often.
    if (stay || type == Event::own_work) draw_look(account, now.ns);
  }
  if (has_sampler_moved)
    place_samples(account, where, period, type == Event::backtrace || type == Event::own_work);
  if (stay && account.is_starter) devices_->add_stay(*stay);
  interceptions_.update_if_due(now.ns);
  backlog_->reconsider(thread);

  // Reading the CPU clock gives the scheduler a chance to take the core, and this is outside the
  // span.
  constexpr std::uint64_t longest_undisturbed_ns = 50'000;
  const std::uint64_t later_ns = clock_->now_ns();
  // This follows the median, which one slow checkpoint does not move.
  account.checkpoint_cost_ns *=
      static_cast<double>(later_ns - now.ns) > account.checkpoint_cost_ns ? 1.1 : 1 / 1.1;
  if (later_ns > now.ns + longest_undisturbed_ns) {
    const AccountChange change(account);
    book_time_off_core(
        account,
        type == Event::none || type == Event::own_work ? where : thread.spans.whereabouts(1),
        later_ns);
  }
  const double next = std::min(seconds_of(account.look_ns), account.slices.end_of_slice());
  account.deadline = static_cast<Ticks>(ratio(next, seconds_per_tick)) + 1;
}

/// The stay from the last look's instant until this event.
HostStay Accountant::take_look(const ThreadAccount& account, Whereabouts where,
                               std::uint64_t event_ns, const Clock::Reading& now) {
  HostStay stay{where.node, account.look_ns, event_ns, account.ns_between_looks};
  // A wait's own idle time is known without this.
  const bool is_waiting =
      where.node->key.traits.kind == Kind::fence || where.node->key.traits.kind == Kind::copy;
  stay.last_wait = is_waiting ? nullptr : account.last_wait.node();
  stay.blamed_until_ns = static_cast<std::uint64_t>(
      static_cast<double>(account.last_wait.blamed_until()) * now.seconds_per_tick() * 1e9);
  return stay;
}

/// The wait has no memory, so drawing it anew at any time adds no bias.
void Accountant::draw_look(ThreadAccount& account, std::uint64_t now_ns) const {
  const bool is_needless = account.sees_switches() && !devices_->is_recording();
  account.ns_between_looks =
      std::max(is_needless ? ns_between_needless_looks * thinning_ : least_ns_between_looks,
               account.checkpoint_cost_ns / share_of_time_for_looks);
  std::exponential_distribution<double> wait(1 / account.ns_between_looks);
  account.look_ns = now_ns + static_cast<std::uint64_t>(wait(account.random));
}

void Accountant::place_samples(ThreadAccount& account, Whereabouts where, Period period,
                               bool are_of_kp) {
  HostLedger::SamplesByAddress samples;
  {
    const AccountChange change(account);
    account.host.collect(*account.sampler);
    samples = account.host.take_samples();
  }
  if (!where.is_host_code) return;
  const NoCancellation no_cancellation;
  for (const auto& [address, count] : samples) {
    // This may wait for the loader, and a snapshot must not wait for that.
    const std::string function =
        are_of_kp ? std::string(leaf_label::kp_itself) : code_.function_at(address);
    const AccountChange change(account);
    account.host.add_samples(where.node, function, seconds_of_samples(count), period);
  }
}

void Accountant::collect_samples() {
  if (starter_ == nullptr) return;
  ThreadAccount& account = starter_->account;
  const std::lock_guard lock(account.mutex);
  if (account.sampler == nullptr || account.is_changing) return;
  const AccountChange change(account);
  account.host.collect(*account.sampler);
}

std::optional<HostStay> Accountant::stay_so_far() {
  if (starter_ == nullptr) return std::nullopt;
  ThreadAccount& account = starter_->account;
  const std::lock_guard lock(account.mutex);
  const std::uint64_t now_ns = clock_->now_ns();
  if (!account.is_starter || now_ns < account.look_ns) return std::nullopt;
  return HostStay{starter_->spans.whereabouts().node, account.look_ns, now_ns,
                  account.ns_between_looks};
}

}  // namespace kp
