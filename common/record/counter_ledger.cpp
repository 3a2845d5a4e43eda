#include "record/counter_ledger.hpp"

#include <algorithm>
#include <utility>

#include "record/clock.hpp"
#include "record/limits.hpp"

namespace kp {

void CounterLedger::begin_burst(std::uint32_t gpu, std::uint64_t now_ns) {
  if (open_.size() == limits::open_counter_bursts) {
    open_.front().add_to(closed_);
    open_.pop_front();
  }
  open_.push_back({gpu, now_ns});
}

void CounterLedger::end_burst(std::vector<CounterSample> samples) {
  if (open_.empty() || open_.back().end_ns != UINT64_MAX) return;
  Burst& burst = open_.back();
  if (samples.empty() || burst.work.size() == limits::work_of_counter_burst)
    return open_.pop_back();
  burst.begin_ns = samples.front().begin_ns;
  burst.end_ns = samples.back().end_ns;
  burst.weight =
      ratio(seconds_of(burst.end_ns) - seconds_of(std::exchange(sampled_until_ns_, burst.end_ns)),
            seconds_of(burst.end_ns - burst.begin_ns));
  burst.samples = std::move(samples);
  const auto is_later = [&](const Work& work) { return work.begin_ns >= burst.end_ns; };
  burst.work.erase(std::remove_if(burst.work.begin(), burst.work.end(), is_later),
                   burst.work.end());
  burst.work.shrink_to_fit();
}

void CounterLedger::add_record(const DeviceRecord& record, const SpanKey& launched_by) {
  if (open_.empty()) return;
  const Kind kind = launched_by.traits.kind;
  const bool is_of_kernel = kind == Kind::external ? record.is_kernel : is_kernel(kind);
  const Label* kernel = is_of_kernel ? launched_by.label : nullptr;
  const bool is_long_kernel =
      record.is_kernel && record.end_ns - record.begin_ns >= GpuCounts::shortest_kernel_ns;
  for (auto burst = open_.rbegin(); burst != open_.rend() && burst->end_ns > record.begin_ns;
       ++burst) {
    if (record.gpu == burst->gpu && record.end_ns > burst->begin_ns &&
        burst->work.size() < limits::work_of_counter_burst)
      burst->work.push_back({record.begin_ns, record.end_ns, kernel, kind, is_long_kernel});
  }
}

/// `running` is all the work that the sample touches.
Count CounterLedger::Work::use_of(const CounterSample& sample,
                                  const std::vector<const Work*>& running,
                                  bool is_gpu_shared) const {
  if (!is_long_kernel) return Count::too_short_seconds;
  // A kernel that is running by its record, on a GPU that runs nothing, has been preempted.
  if (is_gpu_shared || (fills(sample) && sample.counts[Count::active_seconds] == 0))
    return Count::shared_seconds;
  const bool is_overlapped = std::any_of(running.begin(), running.end(), [&](const Work* other) {
    return other != this && other->begin_ns < end_ns && other->end_ns > begin_ns;
  });
  return is_overlapped ? Count::overlapped_seconds : Count::usable_seconds;
}

void CounterLedger::Burst::add_to(CountsByKernel& kernels) const {
  // Another process's work also lengthens the records, and leaves its data in the caches.
  const bool is_gpu_shared =
      std::any_of(samples.begin(), samples.end(),
                  [](const CounterSample& sample) { return sample.has_context_switch; });
  std::map<std::pair<const Label*, Kind>, GpuCounts> of_burst;
  std::vector<const Work*> running;
  for (const CounterSample& sample : samples) {
    running.clear();
    for (const Work& item : work) {
      if (item.begin_ns < sample.end_ns && item.end_ns > sample.begin_ns) running.push_back(&item);
    }
    for (const Work* item : running) {
      if (item->kernel == nullptr) continue;
      const Count use = item->use_of(sample, running, is_gpu_shared);
      GpuCounts& counts = of_burst[{item->kernel, item->kind}];
      counts[use] += weight * seconds_of(std::min(item->end_ns, sample.end_ns) -
                                         std::max(item->begin_ns, sample.begin_ns));
      if (use != Count::usable_seconds || !item->fills(sample)) continue;
      counts.add(sample.counts, weight);
      counts[Count::samples] += 1;
      counts[Count::bursts] = 1;
    }
  }
  for (const auto& [kernel, counts] : of_burst)
    kernels[{kernel.first->text, kernel.second}] += counts;
}

CountsByKernel CounterLedger::image() const {
  CountsByKernel kernels = closed_;
  for (const Burst& burst : open_) burst.add_to(kernels);
  return kernels;
}

}  // namespace kp
