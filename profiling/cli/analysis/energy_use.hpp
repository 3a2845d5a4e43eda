// Where a run's energy went. The counters are read at most once a second, so they can tell of
// slices and of long regions, and never of a kernel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// Like all watts here, of the whole job.
double mean_watts(const Summary& summary);

/// What a source measures, such as `GPUs`.
std::string hardware_of_source(const std::string& source);

/// For each of the summary's slices. Empty if it has no slices or no energy.
std::vector<double> watts_by_slice(const Summary& summary);

struct RegionEnergy {
  double joules = 0;
  double watts = 0;
};

/// By name, the regions that have their part of the run nearly to themselves.
std::map<std::string, RegionEnergy> energy_of_regions(const Summary& summary);

}  // namespace kp
