#include "core/device_dispatcher.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "base/text/units.hpp"
#include "core/dispatcher.hpp"
#include "core/interceptions.hpp"
#include "core/setup/module.hpp"
#include "core/tools_state.hpp"
#include "kokkos/back_ends.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

DeviceMonitor* open_monitor(const BackEnd& back_end, DeviceSink& sink) {
  const std::string module(back_end.module);
  if (back_end.supported_as.empty() && (module.empty() || !exists(module_path(module)))) {
    std::string supported;
    for (const BackEnd& other : back_ends) {
      if (other.supported_as.empty()) continue;
      supported.append(supported.empty() ? "" : " and ").append(other.supported_as);
    }
    throw std::runtime_error("kp can do that only for " + supported);
  }
  void* open = module_function(module, "kp_open_device_monitor");
  return reinterpret_cast<OpenDeviceMonitor*>(open)(sink);
}

/// It is never freed, since a snapshot may be copying it.
const RepairNote* lasting_note(const char* id, const std::string& message) {
  return new RepairNote{id, 1, message};
}

/// By the time of a library's destructor the GPU's runtime is gone. This handler is newer than the
/// runtime's own, and so runs before it.
void stop_monitors_at_exit() {
  contain_failure([] {
    ToolsState::instance().for_each_dispatcher(
        [](Dispatcher& dispatcher) { dispatcher.saver().save_device_records(); });
  });
}

}  // namespace

bool DeviceDispatcher::is_wanted_by(const LoadedTool& loaded) const {
  return loaded.device_timed != nullptr &&
         !fencer_.forced().value_or(!loaded.device_timed->prefers_device_times());
}

/// Another thread's first kernel waits here until the choice is made.
void DeviceDispatcher::choose_timing(std::uint32_t device) {
  const NoCancellation no_cancellation;
  const std::lock_guard lock(choice_mutex_);
  if (fencer_.knows(device)) return;
  const bool may_start = !is_host_device(device) && !fencer_.is_asynchronous() && !is_passive_;
  fencer_.add_back_end(device, may_start && start_monitor(device));
}

/// If it returns false though a tool wanted the GPU's times, it has said why.
bool DeviceDispatcher::start_monitor(std::uint32_t device) {
  auto& tools = chain_.tools();
  if (std::none_of(tools.begin(), tools.end(), [&](auto& tool) { return is_wanted_by(tool); }))
    return false;
  if (!read_switch(setting::device_timing).value_or(true)) {
    if (fencer_.forced()) fall_back(std::string(setting::device_timing.variable) + " is off");
    return false;
  }
  for (LoadedTool& loaded : tools) {
    if (is_wanted_by(loaded) && loaded.reporter == nullptr) listeners_.push_back(&loaded);
  }
  try {
    monitor_ = open_monitor(back_end_of(device), *this);
  } catch (const std::exception& error) {
    fall_back(error.what());
    return false;
  }
  std::atexit(stop_monitors_at_exit);
  for (LoadedTool* listener : listeners_)
    listener->call(
        [&](Tool& /*tool*/) { listener->device_timed->device_times_start(device_type(device)); });
  if (!recorder_.detailed) return true;
  const bool has_counters = read_switch(setting::gpu_counters).value_or(false);
  try {
    if (has_counters)
      accountant_.do_own_work(threads_.known_thread(), [&] { monitor_.get()->start_counters(); });
  } catch (...) {
    counters_failed();
  }
  if (read_switch(setting::gpu_light).value_or(false))
    accountant_.do_own_work(threads_.known_thread(), [&] { start_bursts(has_counters); });
  return true;
}

void DeviceDispatcher::fall_back(const std::string& cause) {
  const bool has_fences = fencer_.forced().value_or(true);
  const std::string message =
      "the GPU cannot time its kernels (" + cause + "), so " +
      (has_fences ? "they are timed between fences" : "their times are launch times");
  failure_note_ = lasting_note("no-device-timing", message);
  // Fenced times are still right, so one line is enough for a job of thousands.
  if (!has_fences || launcher_rank() == 0) warn(message);
}

void DeviceDispatcher::resume() {
  if (!has_started() || restart_note_ != nullptr) return;
  {
    const std::lock_guard lock(choice_mutex_);
    fencer_.end_device_timing();
  }
  for (LoadedTool& loaded : chain_.tools()) {
    if (!serves(loaded)) continue;
    loaded.call([&](Tool& /*tool*/) { loaded.device_timed->device_times_start(no_back_end); });
  }
  const std::string later_timing = fencer_.forced().value_or(true)
                                       ? "GPU kernels are timed between fences"
                                       : "the times of GPU kernels are launch times";
  warn("Kokkos has started again, and from here on " + later_timing);
  restart_note_ = lasting_note("device-timing-ended",
                               "the GPU timed its own kernels until Kokkos started again after " +
                                   seconds_text(static_cast<double>(clock_.now_ns()) * 1e-9) +
                                   ". From there on " + later_timing +
                                   ", and are missing from the GPU's busy time");
}

void DeviceDispatcher::add_notes_to(std::vector<RepairNote>& notes) const {
  for (const RepairNote* note :
       {failure_note_.get(), restart_note_.get(), counters_note_.get(), bursts_note_.get()}) {
    if (note != nullptr) notes.push_back(*note);
  }
}

void DeviceDispatcher::collect() {
  const std::lock_guard lock(monitor_mutex_);
  if (is_running() && may_call_monitor()) monitor_.get()->collect();
}

void DeviceDispatcher::collect_for_good() {
  const std::lock_guard lock(monitor_mutex_);
  if (has_started() && !has_stopped_.exchange(true) && may_call_monitor()) monitor_.get()->stop();
}

void DeviceDispatcher::stop() {
  collect_for_good();
  const std::lock_guard lock(ledger_mutex_);
  enter_launches();
  ledger_->close();
  if (bursts_.is_empty() || calls_at_stop_) return;
  calls_at_stop_ = calls_so_far();
  stopped_at_ns_ = clock_.now_ns();
}

DeviceLedger::Image DeviceDispatcher::image(bool gpus_are_idle,
                                            const std::optional<HostStay>& unfinished) {
  const std::lock_guard lock(ledger_mutex_);
  enter_launches();
  const bool counts_stay = has_started() && unfinished && is_within_burst(*unfinished);
  DeviceLedger::Image image =
      ledger_->image(gpus_are_idle, counts_stay ? unfinished : std::nullopt);
  if (!bursts_.is_empty()) image = estimate_with(std::move(image));
  image.counts = counters_.image();
  for (const auto& [number, use] : image.use.gpus) {
    if (const auto model = has_started() ? monitor_.get()->model_of(number) : std::nullopt)
      image.hardware.gpus.insert(*model);
  }
  return image;
}

void DeviceDispatcher::add_stay(HostStay stay) {
  if (!is_running() || !is_within_burst(stay)) return;
  std::unique_lock lock(launches_mutex_);
  stay.launches = launches_so_far_;
  stays_.push_back(stay);
  if (stays_.size() < limits::recent_launches) return;
  lock.unlock();
  const std::lock_guard ledger_lock(ledger_mutex_);
  enter_launches();
  ledger_->settle_stays();
}

void DeviceDispatcher::launching(std::uint64_t launch) noexcept {
  contain_failure([&] {
    // Inside a callback it is another tool's launch, and the stack may be in mid-change.
    ThreadState* thread = threads_.known_thread();
    const LaunchOrigin origin =
        thread != nullptr && !thread->is_busy ? thread->spans.origin_of_launch() : LaunchOrigin{};
    std::unique_lock lock(launches_mutex_);
    launches_.push_back({launch, origin});
    ++launches_so_far_;
    if (launches_.size() < limits::recent_launches) return;
    lock.unlock();
    const std::lock_guard ledger_lock(ledger_mutex_);
    enter_launches();
  });
}

void DeviceDispatcher::allocated(std::uint64_t ns) noexcept {
  if (ThreadState* thread = threads_.known_thread()) thread->account.driver_allocation_ns = ns;
}

/// The caller holds the ledger's lock.
void DeviceDispatcher::enter_launches() {
  launches_being_entered_.clear();
  stays_being_entered_.clear();
  {
    const std::lock_guard lock(launches_mutex_);
    launches_.swap(launches_being_entered_);
    stays_.swap(stays_being_entered_);
  }
  for (const HostStay& stay : stays_being_entered_) ledger_->add_stay(stay);
  for (const Launch& launch : launches_being_entered_)
    ledger_->add_launch(launch.id, launch.origin);
}

void DeviceDispatcher::finished(std::vector<DeviceRecord>& records) noexcept {
  contain_failure([&] {
    const std::lock_guard lock(ledger_mutex_);
    enter_launches();
    records_so_far_ += records.size();
    for (DeviceRecord& record : records) {
      const SpanKey key = ledger_->add_record(record);
      counters_.add_record(record, key);
      const DeviceSpan span{key.traits.kind, key.label->text, key.label->id, record.gpu,
                            record.stream,   record.begin_ns, record.end_ns};
      for (LoadedTool* listener : listeners_) {
        if (listener->selectors_before > key.traits.selectors_passed) continue;
        listener->call([&](Tool& /*tool*/) { listener->device_timed->device_span(span); });
      }
    }
    ledger_->settle_stays();
  });
}

void DeviceDispatcher::dropped(std::uint64_t records) noexcept {
  contain_failure([&] { recorder_.repairs.note(Repair::dropped_gpu_record, {}, records); });
}

void DeviceDispatcher::counting(std::uint32_t gpu) noexcept {
  contain_failure([&] {
    const std::lock_guard lock(ledger_mutex_);
    counters_.begin_burst(gpu, clock_.now_ns());
  });
}

void DeviceDispatcher::counted(std::vector<CounterSample> samples) noexcept {
  contain_failure([&] {
    const std::lock_guard lock(ledger_mutex_);
    counters_.end_burst(std::move(samples));
  });
}

void DeviceDispatcher::counters_failed() noexcept {
  contain_failure([&] {
    counters_note_ =
        note_failed_measurement("no-gpu-counters", "the GPU's counters cannot be sampled",
                                ", so its kernels are not set against its limits");
  });
  counted({});
}

void DeviceDispatcher::failed(std::string_view error, std::string_view details) noexcept {
  if (has_failed_.exchange(true)) return;
  contain_failure([&] {
    const std::string cause =
        std::string(error).append(details.empty() ? "" : ": ").append(details);
    const std::string message = "the GPU stopped timing its kernels " +
                                seconds_text(static_cast<double>(clock_.now_ns()) * 1e-9) +
                                " into the run (" + cause +
                                "), so later kernels count with no time. Set " +
                                setting::global_fences.variable + "=on to time them between fences";
    failure_note_ = lasting_note("device-timing-failed", message);
    warn(message);
  });
}

}  // namespace kp
