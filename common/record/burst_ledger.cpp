#include "record/burst_ledger.hpp"

#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "kokkos/copy_route.hpp"

namespace kp {
namespace {

double length_of(Period period) { return period.to - period.from; }

void add_seen(DeviceLedger::NodeTime& sum, const DeviceLedger::NodeTime& burst) {
  sum.timing += burst.timing;
  sum.shapes += burst.shapes;
  sum.metrics += burst.metrics;
}

/// The histogram stays that of the calls which were seen.
DeviceLedger::NodeTime scaled_to(RatioEstimate::Total seconds, DeviceLedger::NodeTime time) {
  const double factor = ratio(seconds.value, time.timing.seconds);
  time.timing.calls = scaled_count(time.timing.calls, factor);
  time.timing.seconds = seconds.value;
  time.timing.squared_seconds *= factor;
  time.shapes.scale(factor);
  const MetricValues seen = std::exchange(time.metrics, {});
  time.metrics.add(metric::pageable_bytes,
                   scaled_count(std::get<std::uint64_t>(seen[metric::pageable_bytes]), factor));
  time.metrics.add(metric::pageable_seconds, seen.number(metric::pageable_seconds) * factor);
  time.metrics.add(metric::gpu_margin_seconds, seconds.margin);
  return time;
}

std::vector<RepairNote> notes_on(const GpuBursts& bursts, const DeviceUse& use,
                                 std::uint64_t untimed_calls) {
  std::vector<RepairNote> notes{
      {"gpu-estimates", bursts.count,
       formatted("GPU times are estimates: the GPU was timed in {} {}, for {} in all, which gives "
                 "its busy time to within {:.0f}%",
                 bursts.count, bursts.count == 1 ? "burst" : "bursts", seconds_text(bursts.seconds),
                 std::ceil(percent(use.busy_margin_seconds, use.busy_seconds)))}};
  if (untimed_calls == 0) return notes;
  notes.push_back(
      {"untimed-kernels", untimed_calls,
       formatted("kernels and copies that no burst has timed have no GPU time, and count as idle "
                 "time ({} in all)",
                 counted(untimed_calls, "call"))});
  return notes;
}

/// For a node in which no burst has seen GPU work. A copy that a burst saw without any has none.
bool may_have_gpu_work(const Node& node, double seen_calls) {
  if (node.key.traits.kind != Kind::copy) return is_kernel(node.key.traits.kind);
  const CopyRoute route = CopyRoute::of(node.key.label->text);
  return seen_calls == 0 && node.key.traits.waste != Waste::empty_copy &&
         node.key.traits.waste != Waste::copy_onto_itself &&
         (route.to_space != "Host" || route.from_space != "Host");
}

}  // namespace

void BurstLedger::begin_burst(double now, Calls calls) {
  if (last_ && bursts_.count == 0) first_gap_seconds_ = now - last_->period.to;
  if (last_) add_last_burst(bursts_.count == 0 ? last_->period.to : (last_->period.to + now) / 2);
  burst_begin_ = now;
  calls_at_begin_ = std::move(calls);
}

void BurstLedger::end_burst(double now, const Calls& calls, DeviceLedger::Image gpu) {
  Burst burst{{burst_begin_, now}, {}, std::move(gpu)};
  for (const auto& [node, count] : calls) {
    const auto before = calls_at_begin_.find(node);
    const std::uint64_t earlier = before != calls_at_begin_.end() ? before->second : 0;
    if (count > earlier) burst.calls[node] = count - earlier;
  }
  last_ = std::move(burst);
}

void BurstLedger::add_last_burst(double stands_until) {
  const Burst burst = std::exchange(last_, std::nullopt).value();
  const Period stands_for{std::exchange(added_until_, stands_until), stands_until};
  const double weight = std::max(0.0, ratio(length_of(stands_for), length_of(burst.period)) - 1);
  bursts_ += {1, length_of(burst.period), 0};
  add_kokkos_work(burst, weight, stands_for);
  add_external_work(burst, weight, stands_for);
  add_busy_and_idle_time(burst, weight, stands_for);
}

void BurstLedger::add_kokkos_work(const Burst& burst, double weight, Period stands_for) {
  Calls timed_calls = burst.calls;  // With those that launched nothing.
  for (const auto& [node, time] : burst.gpu.of_kokkos) {
    std::uint64_t& calls = timed_calls[node];
    calls = std::max(calls - std::min(calls, time.waiting_calls), time.timing.calls);
  }
  double all_calls = 0;
  for (const auto& [node, count] : timed_calls) {
    const auto calls = static_cast<double>(count);
    const auto recorded = burst.gpu.of_kokkos.find(node);
    const bool has_records = recorded != burst.gpu.of_kokkos.end();
    const double seconds = has_records ? recorded->second.timing.seconds : 0;
    NodeSum& sum = of_kokkos_[node];
    if (has_records) add_seen(sum.seen, recorded->second);
    sum.seconds.add(seconds, calls, weight);
    all_calls += calls;
    if (node->number >= limits::sliced_paths) continue;
    sum.seen.slices.add(Sliced::calls, (1 + weight) * calls, stands_for);
    sum.seen.slices.add(Sliced::gpu_seconds, (1 + weight) * seconds, stands_for);
  }
  calls_by_second_.add(all_calls, length_of(burst.period), weight);
}

void BurstLedger::add_external_work(const Burst& burst, double weight, Period stands_for) {
  for (const auto& [place, time] : burst.gpu.external) {
    NodeSum& sum = external_.try_emplace(place, NodeSum{{}, absent_work_}).first->second;
    add_seen(sum.seen, time);
    if (bursts_.count == 1) sum.first_share = ratio(time.timing.seconds, length_of(burst.period));
    for (const Sliced quantity : {Sliced::calls, Sliced::gpu_seconds})
      sum.seen.slices.add(quantity, (1 + weight) * time.slices.sum(quantity), stands_for);
  }
  for (auto& [place, sum] : external_) {
    const auto recorded = burst.gpu.external.find(place);
    sum.seconds.add(recorded != burst.gpu.external.end() ? recorded->second.timing.seconds : 0,
                    length_of(burst.period), weight);
  }
  absent_work_.add(0, length_of(burst.period), weight);
}

void BurstLedger::add_busy_and_idle_time(const Burst& burst, double weight, Period stands_for) {
  const double factor = 1 + weight;
  DeviceUse use = burst.gpu.use;
  use.scale(factor);
  weighted_.use += use;
  for (const Sliced quantity : {Sliced::gpu_busy_seconds, Sliced::gpu_kernel_seconds})
    weighted_.busy_slices.add(quantity, factor * burst.gpu.busy_slices.sum(quantity), stands_for);
  for (const auto& [node, idle] : burst.gpu.idle) {
    IdleLedger::Idle& sum = weighted_.idle[node];
    sum.seconds += factor * idle.seconds;
    sum.seen_seconds += factor * idle.seen_seconds;
    sum.seconds_after += factor * idle.seconds_after;
    sum.heaviest_after = std::max(sum.heaviest_after, factor * idle.heaviest_after);
    sum.slices.add(Sliced::gpu_idle_seconds, factor * idle.slices.sum(Sliced::gpu_idle_seconds),
                   stands_for);
  }
}

/// A burst slows the program down, so an estimate by the second is too low. Kokkos's calls show by
/// what factor, if they come steadily enough.
double BurstLedger::unhindered_pace(double now, const Calls& calls) const {
  constexpr double widest_margin = 0.25;
  const RatioEstimate::Total expected = calls_by_second_.total_for(now);
  if (expected.margin >= widest_margin * expected.value) return 1;
  double exact = 0;
  for (const auto& [node, count] : calls) exact += static_cast<double>(count);
  const double seen = calls_by_second_.seen_amount();
  return expected.value > seen ? std::max(0.0, exact - seen) / (expected.value - seen) : 1;
}

DeviceLedger::Image BurstLedger::estimate(double now, const Calls& calls) && {
  add_last_burst(now);
  DeviceLedger::Image image = std::move(weighted_);
  image.bursts = bursts_;
  image.bursts.run_seconds = now;
  RatioEstimate::Total work;
  const auto scaled = [&](NodeSum& sum, double count) {
    RatioEstimate::Total seconds = sum.seconds.total_for(count);
    // What the first burst saw of a library's start-up may have gone on until the second.
    seconds.margin +=
        std::max(0.0, sum.first_share - ratio(seconds.value, now)) * first_gap_seconds_;
    work = {work.value + seconds.value, work.margin + seconds.margin};
    return scaled_to(seconds, std::move(sum.seen));
  };

  std::uint64_t untimed_calls = 0;
  for (const auto& [node, count] : calls) of_kokkos_.try_emplace(node);
  for (auto& [node, sum] : of_kokkos_) {
    const auto exact = calls.find(node);
    const double count = exact != calls.end() ? static_cast<double>(exact->second) : 0;
    if (sum.seconds.seen_amount() > 0) {
      image.of_kokkos[node] = scaled(sum, count);
    } else if (count > sum.seconds.seen_count() &&
               may_have_gpu_work(*node, sum.seconds.seen_count())) {
      const auto untimed = static_cast<std::uint64_t>(count - sum.seconds.seen_count());
      image.of_kokkos[node].metrics.add(metric::untimed_calls, untimed);
      untimed_calls += untimed;
    }
  }
  const double paced_seconds =
      bursts_.seconds + std::max(0.0, now - bursts_.seconds) * unhindered_pace(now, calls);
  for (auto& [place, sum] : external_) image.external[place] = scaled(sum, paced_seconds);

  // The bursts tell how much the work overlaps, and on which streams it runs.
  double stream_seconds = 0;
  for (auto& [number, gpu] : image.use.gpus) {
    gpu.ranks = 1;
    for (const auto& [id, stream] : gpu.streams) stream_seconds += stream.seconds;
  }
  DeviceUse& use = image.use;
  use.scale(std::min(ratio(work.value, stream_seconds), ratio(now, use.busy_seconds)));
  use.busy_margin_seconds = use.busy_seconds * ratio(work.margin, work.value);
  image.busy_slices.scale_to(Sliced::gpu_busy_seconds, use.busy_seconds);
  image.busy_slices.scale_to(Sliced::gpu_kernel_seconds, use.kernel_seconds.value_or(0));
  image.notes = notes_on(bursts_, use, untimed_calls);
  return image;
}

Slices gpu_slices_of_calls(Slices calls, Slices of_bursts) {
  calls.coarsen(of_bursts.level());
  of_bursts.coarsen(calls.level());
  const double overall_mean =
      ratio(of_bursts.sum(Sliced::gpu_seconds), of_bursts.sum(Sliced::calls));
  const std::vector<double> exact = calls.amounts(Sliced::calls, Slices::most);
  const std::vector<double> seen = of_bursts.amounts(Sliced::calls, Slices::most);
  const std::vector<double> seconds = of_bursts.amounts(Sliced::gpu_seconds, Slices::most);
  Slices slices(calls.level(), {});
  for (std::size_t slice = 0; slice < Slices::most; ++slice) {
    const double mean = seen[slice] > 0 ? seconds[slice] / seen[slice] : overall_mean;
    const double begin = static_cast<double>(slice) * Slices::seconds_at_level(calls.level());
    slices.add(Sliced::gpu_seconds, exact[slice] * mean, {begin, begin});
  }
  return slices;
}

}  // namespace kp
