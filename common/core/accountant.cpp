#include "core/accountant.hpp"

#include <cmath>

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/system/kept_errno.hpp"
#include "core/device_dispatcher.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// On average. Where a checkpoint is slow, as under a sandbox's system calls, looks are rarer.
constexpr double least_ns_between_looks = 250'000;
/// Looks are for a GPU's idle time, and for waits that no sampler tells of.
constexpr double ns_between_needless_looks = 8e6;
constexpr double share_of_time_for_looks = 0.002;
constexpr std::uint64_t ns_between_interceptions = 2'000'000;

double seconds_of(std::uint64_t ns) { return static_cast<double>(ns) * 1e-9; }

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

/// Outside its regions, a thread that did not start Kokkos is no part of the run.
bool is_host_time(const ThreadAccount& account, Whereabouts where) {
  return where.is_host_code && (account.is_starter || where.node->parent != nullptr);
}

void book_time_off_core(ThreadAccount& account, Whereabouts where, std::uint64_t now_ns) {
  const ThreadUsage::Gap gap = account.usage ? account.usage->take(now_ns) : ThreadUsage::Gap{};
  if (account.is_starter) account.waiting_ns += gap.waiting_ns;
  if (is_host_time(account, where))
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

/// The thread that started Kokkos, unless it leaves nearly all launches to another.
std::size_t thread_to_follow(const std::vector<ThreadImage>& threads, std::size_t starter) {
  std::vector<Ticks> in_kernels;
  for (const ThreadImage& thread : threads) {
    Ticks& ticks = in_kernels.emplace_back();
    for (const NodeImage& image : thread.nodes)
      ticks += is_kernel(image.node->key.traits.kind) ? image.totals.ticks.get() : 0;
  }
  const auto busiest = std::max_element(in_kernels.begin(), in_kernels.end());
  return in_kernels.at(starter) >= *busiest / 10
             ? starter
             : static_cast<std::size_t>(busiest - in_kernels.begin());
}

}  // namespace

MpiInterceptor::~MpiInterceptor() = default;
MpiListener::~MpiListener() = default;

Accountant::Accountant(ToolChain& chain, bool is_passive)
    : is_on_(chain.wants_details() && !is_passive),
      takes_backtraces_(is_on_ && read_switch(setting::source_lines).value_or(true)) {
  if (!is_on_) return;
  for (const LoadedTool& loaded : chain.tools()) {
    if (auto* found = dynamic_cast<MpiInterceptor*>(loaded.tool)) interceptor_ = found;
  }
  times_mpi_ = interceptor_ != nullptr && read_switch(setting::mpi_calls).value_or(true);
  intercept_mpi_calls(0);
  code_.function_at(0);  // Lists the modules, which a signal handler could not.
  if (!read_switch(setting::host_samples).value_or(true)) return;
  const bool by_signal = read_switch(setting::sample_by_signal).value_or(false);
  try {
    sampler_ = by_signal ? ThreadSampler::start_with_signal() : ThreadSampler::start_with_perf();
    accounting_.with_samples = 1;
    accounting_.sample_seconds = std::chrono::duration<double>(ThreadSampler::period).count();
  } catch (...) {
    const std::string remedy =
        std::string(". That needs kernel.perf_event_paranoid at 2 or lower, or else ") +
        setting::sample_by_signal.variable + "=on";
    sampler_failure_ = note_failure("no-host-samples", "the host code cannot be sampled",
                                    ", so its functions are not named" + (by_signal ? "" : remedy));
  }
}

const RepairNote* Accountant::note_failure(const char* id, const std::string& before,
                                           const std::string& after) {
  const auto* note = new RepairNote{id, 1, before + " (" + current_cause() + ')' + after};
  if (launcher_rank() == 0) warn(note->message);  // The report tells of the other ranks.
  return note;
}

void Accountant::start(ThreadState& thread, const Clock& clock, DeviceDispatcher& devices) {
  clock_ = &clock;
  devices_ = &devices;
  if (!is_on_) return;
  starter_ = &thread;
  ThreadAccount& account = thread.account;
  account.is_starter = true;
  account.sampler = std::move(sampler_);
  if (account.sampler != nullptr) account.sampler_progress = &account.sampler->progress();
  checkpoint(thread, clock.now(), Event::none);
  accounting_.with_blocked = account.usage ? 1 : 0;
}

void Accountant::intercept_mpi_calls(std::uint64_t now_ns) {
  std::uint64_t due = next_interception_ns_.load(std::memory_order_relaxed);
  if (!times_mpi_ || now_ns < due ||
      !next_interception_ns_.compare_exchange_strong(due, UINT64_MAX))
    return;
  try {
    const NoCancellation no_cancellation;
    interceptor_->intercept_mpi_calls();
    next_interception_ns_ = now_ns + ns_between_interceptions;
  } catch (...) {
    mpi_failure_ =
        note_failure("no-mpi-times", "MPI calls cannot be timed", ", so they count as host code");
  }
}

void Accountant::after_begin_slow(ThreadState& thread, Node& node) {
  const Ticks begin = thread.spans.begin_of_top();
  if (thread.account.is_due(begin)) checkpoint(thread, begin, Event::begin);
  if (node.calls_until_backtrace < 0) {
    // The fence of a kernel or copy would only repeat that one's place.
    const bool is_part =
        node.key.traits.kind == Kind::fence && node.parent->key.traits.kind != Kind::region;
    node.calls_until_backtrace = is_part ? INT32_MAX : take_backtrace(&node, nullptr);
    if (thread.account.has_sampler_moved()) checkpoint(thread, begin, Event::backtrace);
  }
  thread.spans.restart_top(clock_->now());
}

std::int32_t Accountant::take_backtrace(const void* subject, const ThreadState* thread) {
  const NoCancellation no_cancellation;
  return takes_backtraces_ ? sites_.sample(subject, thread) : INT32_MAX;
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
    const bool sees_switches = account.sampler != nullptr && account.sampler->sees_switches();
    if (has_sampler_moved || !sees_switches) book_time_off_core(account, where, now.ns);
    account.checkpoint_ns = now.ns;
    if (event_seconds >= account.slices.end_of_slice())
      end_slices(thread, event_seconds, seconds_per_tick);
    if (event_ns >= account.look_ns) {
      stay = {where.node, account.look_ns, event_ns, account.ns_between_looks};
      account.ns_between_looks =
          std::max(sees_switches && !devices_->is_running() ? ns_between_needless_looks
                                                            : least_ns_between_looks,
                   account.checkpoint_cost_ns / share_of_time_for_looks);
      std::exponential_distribution<double> wait(1 / account.ns_between_looks);
      account.look_ns = now.ns + static_cast<std::uint64_t>(wait(account.random));
    }
  }
  if (has_sampler_moved) place_samples(account, where, period, type == Event::backtrace);
  if (stay && account.is_starter) devices_->add_stay(*stay);
  intercept_mpi_calls(now.ns);

  // Reading the CPU clock gives the scheduler a chance to take the core, and this is outside the
  // span.
  constexpr std::uint64_t longest_undisturbed_ns = 50'000;
  const std::uint64_t later_ns = clock_->now_ns();
  // This follows the median, which one slow checkpoint does not move.
  account.checkpoint_cost_ns *=
      static_cast<double>(later_ns - now.ns) > account.checkpoint_cost_ns ? 1.1 : 1 / 1.1;
  if (later_ns > now.ns + longest_undisturbed_ns) {
    const AccountChange change(account);
    book_time_off_core(account, type == Event::none ? where : thread.spans.whereabouts(1),
                       later_ns);
  }
  const double next = std::min(seconds_of(account.look_ns), account.slices.end_of_slice());
  account.deadline = static_cast<Ticks>(ratio(next, seconds_per_tick)) + 1;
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
    account.host.add_samples(where.node, function, count, period);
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

AccountsImage Accountant::image(const Snapshot& snapshot, ThreadState* newest) {
  AccountsImage image;
  if (!is_on_) return image;
  const RepairNote* mpi_failure = mpi_failure_;
  image.accounting = accounting_;
  image.accounting.with_mpi = times_mpi_ && mpi_failure == nullptr ? 1 : 0;
  image.accounting.with_slices = 1;
  for (const RepairNote* failure : {mpi_failure, sampler_failure_}) {
    if (failure != nullptr) image.failures.push_back(*failure);
  }
  image.sites = sites_.image();
  collect_samples();
  std::vector<ThreadState*> threads;
  for (; newest != nullptr; newest = newest->older) threads.push_back(newest);
  const auto starter = static_cast<std::size_t>(
      std::find(threads.begin(), threads.end(), starter_) - threads.begin());
  image.followed_thread = thread_to_follow(snapshot.threads, starter);
  image.follows_starter = image.followed_thread == starter;
  for (std::size_t index = 0; index < threads.size(); ++index)
    add_thread(snapshot.threads[index], *threads[index], index == image.followed_thread,
               snapshot.end, image);
  image.code.modules = code_.modules();
  return image;
}

/// Does to a copy of the account what the thread's next checkpoint would.
void Accountant::add_thread(const ThreadImage& spans, ThreadState& thread, bool is_followed,
                            const Clock::Reading& end, AccountsImage& image) {
  for (const Node* node = thread.spans.newest_node(); node != nullptr; node = node->older) {
    const auto sites = node->totals.calls == 0 ? image.sites.find(node) : image.sites.end();
    if (sites != image.sites.end()) image.moved_sites[node->key.label] += sites->second;
  }

  ThreadAccount& account = thread.account;
  std::unique_lock lock(account.mutex);
  if (account.is_changing) {
    image.accounting.with_slices = image.accounting.with_samples = image.accounting.with_blocked =
        0;
    return;
  }
  SliceLedger slices = account.slices;
  HostLedger host = is_followed ? account.host : HostLedger();
  std::optional<ThreadUsage> usage = account.usage;
  const Period period{seconds_of(account.checkpoint_ns), seconds_of(end.ns)};
  const Whereabouts where = thread.spans.whereabouts();
  image.accounting.core_wait_seconds += seconds_of(account.waiting_ns);
  const bool is_in_host_code = is_followed && is_host_time(account, where);
  lock.unlock();

  if (is_in_host_code) {
    if (usage) host.add_gap(where.node, usage->take(clock_->now_ns()), period);
    for (const auto& [address, count] : host.take_samples())
      host.add_samples(where.node, code_.address_at(address), count, period);
  }
  image.leaves.merge(std::move(host).take_leaves());

  const double seconds_per_tick = end.seconds_per_tick();
  for (const NodeImage& node : spans.nodes)
    slices.book_closed(*node.node, node.totals, seconds_per_tick);
  for (const OpenSpan& span : spans.open)
    slices.book_open(span, static_cast<double>(span.assumed_end(end.ticks)) * seconds_per_tick,
                     seconds_per_tick);
  if (!slices.is_complete()) image.accounting.with_slices = 0;
  if (image.accounting.with_slices == 0) return;
  for (const NodeImage& node : spans.nodes)
    image.slices.emplace_back(node.node, slices.take(*node.node));
  for (const OpenSpan& span : spans.open) {
    if (const Node* node = span.node) image.slices.emplace_back(node, slices.take(*node));
  }
}

}  // namespace kp
