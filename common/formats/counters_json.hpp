// What was read from hardware counters, as a profile's file has it: energy, and the GPU's counts.
#pragma once

#include "formats/json_input.hpp"
#include "formats/shared_json.hpp"

namespace kp {

/// `with_counters` lists each counter, which only a later merge needs.
JsonValue energy_json(const Energy& energy, bool with_counters);
JsonValue gpu_counts_item(const CountsByKernel::value_type& kernel);

namespace json_input {

/// Both are empty if the document lacks their key.
Energy read_energy(const Json& document);
CountsByKernel read_gpu_counts(const Json& document);

}  // namespace json_input
}  // namespace kp
