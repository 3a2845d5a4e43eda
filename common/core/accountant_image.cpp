// The `Accountant`'s part of a snapshot.
#include <algorithm>

#include "core/accountant.hpp"

namespace kp {
namespace {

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

/// A span whose waits for a core went unseen, or to another node, would seem never to have waited.
/// Only the starter's context switches are seen, and `whereabouts` skips unconfirmed nodes.
bool are_all_waits_placed(const std::vector<ThreadState*>& threads, const ThreadState* starter) {
  for (const ThreadState* thread : threads) {
    for (const Node* node = thread->spans.newest_node(); node != nullptr; node = node->older) {
      if (node->parent != nullptr && (thread != starter || node->parent->is_unconfirmed))
        return false;
    }
  }
  return true;
}

}  // namespace

AccountsImage Accountant::image(const Snapshot& snapshot, ThreadState* newest) {
  AccountsImage image;
  if (!is_on_) return image;
  image.accounting = accounting_;
  image.accounting.with_mpi = interceptions_.works(Intercepted::mpi_calls) ? 1 : 0;
  image.accounting.with_slices = 1;
  image.accounting.callback_cost = callback_timer_.cost(snapshot.end.seconds_per_tick());
  image.hardware.threads = threads_;
  image.hardware.cores = cores_;
  image.allocation_costs = allocation_costs_.image();
  interceptions_.add_failures_to(image.failures);
  if (sampler_failure_ != nullptr) image.failures.push_back(*sampler_failure_);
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
  if (!are_all_waits_placed(threads, starter_)) image.core_wait_ns.clear();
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
  if (is_followed) image.core_wait_ns = account.waiting_ns_by_node;
  const bool is_in_host_code = is_followed && account.is_host_time(where);
  lock.unlock();

  if (is_in_host_code) {
    if (usage) host.add_gap(where.node, usage->take(clock_->now_ns()), period);
    for (const auto& [address, count] : host.take_samples())
      host.add_samples(where.node, code_.address_at(address), seconds_of_samples(count), period);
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
