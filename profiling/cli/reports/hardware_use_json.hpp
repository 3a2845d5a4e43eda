// The parts of the report's JSON on what hardware counters tell, and on estimated GPU times.
#pragma once

#include "cli/analysis/summary.hpp"
#include "formats/shared_json.hpp"

namespace kp {

/// Adds `energy` and `gpu_estimates`, where the run has them. `document` has its `kernels` already.
void add_hardware_use(JsonValue& document, const Summary& summary);
JsonValue limits_json(const KernelLimits& limits);
/// Adds how far to trust the GPU time within a row, if that is an estimate.
void add_gpu_margin(JsonValue& row, const MetricValues& values);

}  // namespace kp
