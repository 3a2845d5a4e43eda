#pragma once

namespace kp {

/// `part / whole`, or 0 if `whole` is not positive, so that no report shows `nan` or `inf`.
constexpr double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

constexpr double percent(double part, double whole) { return ratio(part, whole) * 100; }

}  // namespace kp
