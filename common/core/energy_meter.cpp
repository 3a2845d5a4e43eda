#include "core/energy_meter.hpp"

#include <poll.h>

#include "base/failure.hpp"
#include "base/settings.hpp"
#include "base/system/kept_errno.hpp"
#include "core/tool_chain.hpp"
#include "record/clock.hpp"

namespace kp {
namespace {

/// NVML's and Cray's counters move ten times a second, which in this time is an error of 5%.
constexpr double shortest_metered_run_seconds = 2;
/// The rest of the run is taken to draw the same power.
constexpr double least_metered_share = 0.8;

constexpr const char* cannot_meter = "cannot read the energy counters";

}  // namespace

EnergySource::~EnergySource() = default;
EnergyMeasuring::~EnergyMeasuring() = default;

EnergyMeter::EnergyMeter(ToolChain& chain, bool is_passive) {
  for (const LoadedTool& loaded : chain.tools()) {
    auto* tool = dynamic_cast<EnergyMeasuring*>(loaded.tool);
    if (tool == nullptr || is_passive || !read_switch(setting::energy).value_or(true)) continue;
    const KeptErrno kept_errno;
    contain_failure([&] { sources_ = tool->open_energy_sources(); }, cannot_meter);
  }
}

void EnergyMeter::read() {
  if (sources_.empty() || is_reading_.exchange(true)) return;
  if (!is_stopped_ && schedule_.take_if_due(seconds_of(clock_->now_ns()))) read_sources();
  is_reading_ = false;
}

void EnergyMeter::stop() {
  if (sources_.empty()) return;
  is_stopped_ = true;
  const KeptErrno kept_errno;
  for (int milliseconds_left = 2000; is_reading_.exchange(true); poll(nullptr, 0, 1)) {
    if (--milliseconds_left == 0) return;
  }
  if (has_read_ && seconds_of(clock_->now_ns()) >= shortest_metered_run_seconds) read_sources();
  is_reading_ = false;
}

void EnergyMeter::read_sources() {
  contain_failure(
      [&] {
        for (const std::unique_ptr<EnergySource>& source : sources_) {
          const std::vector<EnergyReading> readings = source->read();
          const double now = seconds_of(clock_->now_ns());
          const std::lock_guard lock(mutex_);
          for (const EnergyReading& reading : readings) add(source->name(), reading, now);
        }
      },
      cannot_meter);
  has_read_ = true;
}

void EnergyMeter::add(const char* source, const EnergyReading& reading, double now) {
  const auto [entry, is_new] = counters_by_source_[source].try_emplace(reading.counter);
  Counter& counter = entry->second;
  double joules = reading.joules - counter.last_joules;
  if (joules < 0) joules += reading.wraps_at;
  // A counter that still falls has been reset, and says nothing of this interval.
  if (!is_new && joules >= 0) {
    counter.joules += joules;
    counter.seconds += now - counter.last_seconds;
    slices_.add(Sliced::joules, joules, {counter.last_seconds, now});
  }
  counter.last_joules = reading.joules;
  counter.last_seconds = now;
}

void EnergyMeter::add_to(Profile& profile) {
  if (profile.seconds < shortest_metered_run_seconds) return;
  const std::lock_guard lock(mutex_);
  Energy energy{1, {}};
  Slices slices = slices_;
  for (const auto& [source, counters] : counters_by_source_) {
    for (const auto& [name, counter] : counters) {
      if (counter.seconds < least_metered_share * profile.seconds) return;
      const double watts = counter.joules / counter.seconds;
      const double joules = SourceEnergy::to_millijoules(watts * profile.seconds);
      if (joules > 0) energy.sources[source] += {joules, {{name, joules}}};
      slices.add(Sliced::joules, watts * (profile.seconds - counter.last_seconds),
                 {counter.last_seconds, profile.seconds});
    }
  }
  if (energy.sources.empty()) return;
  profile.energy = std::move(energy);
  if (profile.accounting.with_slices == 0) return;
  slices.scale_to(Sliced::joules, profile.energy.joules());
  profile.tree[0].slices += slices;
  level_slices(profile.tree);
}

}  // namespace kp
