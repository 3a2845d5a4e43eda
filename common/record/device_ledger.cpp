#include "record/device_ledger.hpp"

#include <algorithm>
#include <utility>

#include "kokkos/names.hpp"

namespace kp {
namespace {

Period period_of(const DeviceRecord& record) {
  return {seconds_of(record.begin_ns), seconds_of(record.end_ns)};
}

RepairNote missing_records(std::uint64_t calls, const Label& oldest, bool are_counted) {
  constexpr std::size_t name_bytes = 200;
  return {"missing-gpu-record", calls,
          std::string("kernel calls whose GPU records had not come ") +
              (are_counted ? "count with no time" : "are left out") +
              ", so the GPU was busier than shown (" + std::to_string(calls) +
              " in all); the oldest is \"" + display_name(oldest.text).substr(0, name_bytes) + '"'};
}

}  // namespace

void DeviceLedger::add_launch(std::uint64_t id, const LaunchOrigin& origin) {
  launch_by_id_[id] =
      &recent_.emplace_back(Launch{id, origin, ++launches_});  // Ids wrap round in a long run.
  if (origin.span_id != 0) {
    Call& call = call_by_span_id_[origin.span_id];
    call.node = origin.node;
    ++call.launches;
  }
  if (recent_.size() <= limits::recent_launches) return;
  if (Launch& oldest = recent_.front(); oldest.has_record) {
    retire_oldest(recent_);
  } else {
    Launch*& known = launch_by_id_[oldest.id];
    overdue_.push_back(oldest);
    if (known == &oldest) known = &overdue_.back();
    recent_.pop_front();
  }
  if (overdue_.size() > limits::overdue_launches) retire_oldest(overdue_);
}

void DeviceLedger::retire_oldest(std::deque<Launch>& launches) {
  const Launch& launch = launches.front();
  if (const auto known = launch_by_id_.find(launch.id);
      known != launch_by_id_.end() && known->second == &launch) {
    launch_by_id_.erase(known);
  }
  const auto entry = call_by_span_id_.find(launch.origin.span_id);
  if (entry != call_by_span_id_.end() && --entry->second.launches == 0) {
    const Call& call = entry->second;
    if (call.node != nullptr && call.has_record) {
      closed_.of_kokkos[call.node].timing.add_call(seconds_of(call.ns));
    } else if (call.node != nullptr && is_kernel(call.node->key.traits.kind)) {
      recorder_.repairs.note(Repair::no_gpu_record, display_name(call.node->key.label->text));
    }
    call_by_span_id_.erase(entry);
  }
  launches.pop_front();
}

/// A stay must wait for the work that was launched before its end. But some launches never get a
/// record, and the busy time is exact only for the newest records.
void DeviceLedger::settle_stays() {
  constexpr std::uint64_t most_overtaking = BusyTime::exact_intervals / 2;
  const auto is_settled = [&](std::uint64_t number) {
    return number + most_overtaking < newest_recorded_ || launches_ - number >= recent_.size() ||
           recent_[number - recent_.front().number].has_record;
  };
  while (settled_launches_ < launches_ && is_settled(settled_launches_ + 1)) ++settled_launches_;
  idle_.settle(any_gpu_busy_, settled_launches_);
}

void DeviceLedger::close() {
  while (!overdue_.empty()) retire_oldest(overdue_);
  while (!recent_.empty()) retire_oldest(recent_);
}

SpanKey DeviceLedger::add_record(DeviceRecord& record) {
  add_to_stream(record);
  LaunchOrigin origin;
  if (const auto known = launch_by_id_.find(record.launch); known != launch_by_id_.end()) {
    known->second->has_record = true;
    origin = known->second->origin;
    newest_recorded_ = std::max(newest_recorded_, known->second->number);
  } else {
    recorder_.repairs.note(Repair::unknown_launch);
  }
  if (origin.span_id == 0) return {&add_external(origin.node, record), {Kind::external, UINT8_MAX}};
  Call& call = call_by_span_id_.at(origin.span_id);
  call.ns += record.end_ns - record.begin_ns;
  const bool is_new_call = !std::exchange(call.has_record, true);
  if (call.node != nullptr) {
    add_details(call.node, closed_.of_kokkos[call.node], record,
                is_new_call && is_kernel(call.node->key.traits.kind));
  }
  return origin.key;
}

void DeviceLedger::add_to_stream(DeviceRecord& record) {
  GpuUse& gpu = closed_.use.gpus[record.gpu];
  if (gpu.streams.size() >= limits::streams && gpu.streams.count(record.stream) == 0)
    record.stream = GpuUse::other_streams;
  StreamUse& stream = gpu.streams[record.stream];
  ++stream.operations;
  stream.seconds += seconds_of(record.end_ns - record.begin_ns);
  busy_by_gpu_[record.gpu].add(record.begin_ns, record.end_ns);
  const auto add_busy = [&](BusyTime& busy, Sliced quantity) {
    const double before = busy.seconds();
    busy.add(record.begin_ns, record.end_ns);
    closed_.busy_slices.add(quantity, busy.seconds() - before, period_of(record));
  };
  add_busy(any_gpu_busy_, Sliced::gpu_busy_seconds);
  if (record.is_kernel) add_busy(any_kernel_running_, Sliced::gpu_kernel_seconds);
}

void DeviceLedger::add_details(const Node* node, NodeTime& time, const DeviceRecord& record,
                               bool counts_as_call) const {
  if (!recorder_.detailed || (node != nullptr && node->number >= limits::sliced_paths)) return;
  const double seconds = seconds_of(record.end_ns - record.begin_ns);
  time.slices.add(Sliced::gpu_seconds, seconds, period_of(record));
  const double end = seconds_of(record.end_ns);
  if (counts_as_call) time.slices.add(Sliced::calls, 1, {end, end});
  if (const double blocks = record.shape.blocks(); blocks > 0)
    time.shapes.add({record.shape, 1, seconds, blocks}, limits::launch_shapes);
  if (record.pageable_bytes == 0) return;
  time.metrics.add(metric::pageable_bytes, record.pageable_bytes);
  time.metrics.add(metric::pageable_seconds, seconds);
}

const Label& DeviceLedger::add_external(const Node* node, const DeviceRecord& record) {
  const Label*& name = name_by_symbol_[&recorder_.labels.intern(record.name)];
  if (name == nullptr) name = &recorder_.labels.intern(function_name(record.name));
  std::pair place{node, name};
  if (closed_.external.size() >= limits::external_paths && closed_.external.count(place) == 0) {
    recorder_.repairs.note(Repair::too_many_paths, name->text);
    place = {nullptr, &recorder_.labels.folded()};
  }
  NodeTime& time = closed_.external[place];
  time.timing.add_call(seconds_of(record.end_ns - record.begin_ns));
  add_details(place.first, time, record, true);
  return *name;
}

DeviceLedger::Image DeviceLedger::image(bool gpus_are_idle,
                                        const std::optional<HostStay>& unfinished) const {
  Image image = closed_;
  std::uint64_t waiting = 0;
  std::uint64_t oldest_waiting = UINT64_MAX;
  for (const auto& [span_id, call] : call_by_span_id_) {
    if (call.node == nullptr) continue;
    NodeTime& time = image.of_kokkos[call.node];
    if (call.has_record) {
      time.timing.add_call(seconds_of(call.ns));
    } else if (is_kernel(call.node->key.traits.kind)) {
      time.waiting_calls += gpus_are_idle ? 0 : 1;
      ++waiting;
      oldest_waiting = std::min(oldest_waiting, span_id);
    }
  }
  if (waiting > 0) {
    const Label& oldest = *call_by_span_id_.at(oldest_waiting).node->key.label;
    image.notes.push_back(missing_records(waiting, oldest, gpus_are_idle));
  }
  image.use.busy_seconds = any_gpu_busy_.seconds();
  image.use.kernel_seconds = any_kernel_running_.seconds();
  image.idle = idle_.image(any_gpu_busy_);
  if (unfinished) IdleLedger::book(*unfinished, any_gpu_busy_, image.idle);
  for (auto& [number, gpu] : image.use.gpus) {
    gpu.ranks = 1;
    gpu.busy_seconds = busy_by_gpu_.at(number).seconds();
  }
  return image;
}

}  // namespace kp
