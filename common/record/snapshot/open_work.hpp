#pragma once

#include "record/snapshot/snapshot.hpp"

namespace kp {

/// What is open in a snapshot, less what is known to have thrown.
std::vector<OpenWork> open_work(const Snapshot& snapshot);

}  // namespace kp
