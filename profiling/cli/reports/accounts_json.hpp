// The keys of the report's JSON that account for the run. Each is null where it is not known.
#pragma once

#include "cli/analysis/summary.hpp"
#include "formats/shared_json.hpp"

namespace kp {

JsonValue budget_json(const Summary& summary);
JsonValue gpu_budget_json(const Summary& summary);
JsonValue over_time_json(const Summary& summary);
JsonValue sites_json(const std::vector<SiteRow>& sites);

}  // namespace kp
