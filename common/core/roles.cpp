#include "core/roles.hpp"

namespace kp {

// Defined here so that the core holds the one copy of each class's type information.
Tool::~Tool() = default;
Reporter::~Reporter() = default;
DeviceTimed::~DeviceTimed() = default;
FastListener::~FastListener() = default;
Resumable::~Resumable() = default;
Selector::~Selector() = default;

}  // namespace kp
