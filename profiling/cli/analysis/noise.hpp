#pragma once

#include <optional>

#include "cli/analysis/summary.hpp"

namespace kp {

/// Tells which differences in time between two runs are only noise. docs/kp.md gives the rule.
class NoiseRule {
 public:
  /// A user who sets a tight `gate` on time knows the machine to be that quiet.
  NoiseRule(const Summary& before, const Summary& after, std::optional<double> gate);

  bool explains_run() const;
  /// For the rows of one kernel or region.
  bool explains(const SpanRow& before, const SpanRow& after) const;

 private:
  bool is_small(double before, double after, double noise_seconds) const;
  bool is_scatter(const SpanRow& before, const SpanRow& after) const;

  const Summary& before_;
  const Summary& after_;
  double relative_noise_;
};

/// Unlike the bytes in Views, a process's resident memory differs a little from run to run.
bool is_process_peak_noise(double before_bytes, double after_bytes, std::optional<double> gate);

}  // namespace kp
