// The hardware and the shapes of GPU launches, as a profile's file and the report's JSON have them.
#pragma once

#include "formats/json_input.hpp"
#include "formats/shared_json.hpp"

namespace kp {

JsonValue hardware_json(const Hardware& hardware);
JsonValue launch_group_json(const LaunchGroup& group);

namespace json_input {

/// Both are empty if the object lacks their key.
Hardware read_hardware(const Json& document);
LaunchShapes read_launch_shapes(const Json& node);

}  // namespace json_input
}  // namespace kp
