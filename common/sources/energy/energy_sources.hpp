#pragma once

#include <filesystem>

#include "core/energy_meter.hpp"

namespace kp {

/// Those that may be readable here, of which no two measure the same hardware.
EnergySources energy_sources_of_this_process();

// Each is null where there is no such source. `node` tells this node's counters from another's.

std::unique_ptr<EnergySource> open_cray_counters(const std::filesystem::path& sysfs,
                                                 const std::string& node);
std::unique_ptr<EnergySource> open_powercap(const std::filesystem::path& sysfs,
                                            const std::string& node);
std::unique_ptr<EnergySource> open_nvml();

}  // namespace kp
