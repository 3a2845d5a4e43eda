#pragma once

namespace kp {

/// Has OpenMP's parallel regions report how long each of their threads worked. Call it again for
/// libraries that are loaded later. Throws a message for the user if it cannot.
void redirect_parallel_regions();

}  // namespace kp
