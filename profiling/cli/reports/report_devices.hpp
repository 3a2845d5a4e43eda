// The tables of a report whose kernels were timed by the GPU.
#pragma once

#include "cli/analysis/summary.hpp"
#include "cli/reports/text_page.hpp"

namespace kp {

/// The host's time in fences and in launches, against the run and the GPU's busy time.
void add_host_waits(TextPage& page, const Summary& summary);

/// Each GPU and its streams, on the average rank that used it.
void add_streams(TextPage& page, const Summary& summary);

}  // namespace kp
