#pragma once

#include <algorithm>

#include "model/slices.hpp"

namespace kp {

/// A reading of a GPU's energy takes some 5 ms, of a core that the application may need. So in a
/// long run, whose slices are long too, only some of the watcher's seconds have one.
class EnergySchedule {
 public:
  /// Called every second.
  bool take_if_due(double now) {
    if (--seconds_left_ > 0) return false;
    const double half_a_slice = now / (2 * Slices::most);
    seconds_left_ = static_cast<int>(std::min(half_a_slice, longest_gap_seconds));
    return true;
  }

 private:
  /// A processor's counter can wrap round in a few minutes.
  static constexpr double longest_gap_seconds = 10;

  int seconds_left_ = 0;
};

}  // namespace kp
