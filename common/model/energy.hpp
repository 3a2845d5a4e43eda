// An energy counter belongs to a node or a device, and every rank there reads the same one. So a
// profile names each counter, and a sum of ranks counts it once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "model/arithmetic.hpp"

namespace kp {

/// What one kind of counter has measured.
struct SourceEnergy {
  double joules = 0;
  /// The parts of `joules`, by a name that is unique in the job. A large job's file drops them.
  std::map<std::string, double> counters;

  /// Of two readings of a counter, the higher is that of the rank which ran longer.
  SourceEnergy& operator+=(const SourceEnergy& other) {
    double added = other.joules;
    for (const auto& [name, amount] : other.counters) {
      double& known = counters[name];
      added -= std::min(known, amount);
      known = std::max(known, amount);
    }
    joules = to_millijoules(joules + std::max(0.0, added));
    return *this;
  }

  static double to_millijoules(double joules) { return std::round(joules * 1e3) / 1e3; }
};

/// The root's slices tell how it was spread over the run.
struct Energy {
  std::uint64_t ranks = 0;  ///< Those that read any counter.
  /// By the source's name. No two measure the same hardware.
  std::map<std::string, SourceEnergy> sources;

  double joules() const {
    double sum = 0;
    for (const auto& [name, source] : sources) sum += source.joules;
    return SourceEnergy::to_millijoules(sum);
  }

  Energy& operator+=(const Energy& other) {
    ranks += other.ranks;
    for (const auto& [name, source] : other.sources) sources[name] += source;
    return *this;
  }
};

}  // namespace kp
