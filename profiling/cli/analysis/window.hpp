#pragma once

#include <optional>

#include "model/profile.hpp"

namespace kp {

/// A time into the run, as the user gave it.
struct Instant {
  double amount = 0;
  bool is_percent = false;  ///< Of the run; else `amount` is in seconds.

  double in_run_of(double seconds) const { return is_percent ? amount / 100 * seconds : amount; }
};

/// Keeps of the call tree, and of the GPU's busy time, what falls between the two instants. Only
/// whole slices are known, so each instant moves to the nearest end of one. `run_seconds` is the
/// longest of the `ranks`' times. Throws if the profile has no slices.
void cut_to_window(Measurements& profile, std::size_t ranks, double run_seconds,
                   const std::optional<Instant>& from, const std::optional<Instant>& to);

}  // namespace kp
