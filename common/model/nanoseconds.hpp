#pragma once

#include <cmath>

namespace kp {

/// `seconds`, rounded as a profile keeps them. Rounding a sum of such times removes the crumbs that
/// depend on the order of adding, and that would decide ties between rows.
inline double to_nanoseconds(double seconds) { return std::round(seconds * 1e9) / 1e9; }

}  // namespace kp
