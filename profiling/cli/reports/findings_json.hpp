#pragma once

#include <vector>

#include "cli/analysis/findings/findings.hpp"
#include "formats/shared_json.hpp"

namespace kp {

/// The report's `findings`, each with the `row` of the report that it is about, if there is one.
JsonValue findings_json(const Summary& summary, const std::vector<Finding>& findings);

}  // namespace kp
