#include "core/merging/merging_reporter.hpp"

namespace kp {

// Defined here so that the core holds the one copy of each class's type information.
RankSum::~RankSum() = default;
MergingReporter::~MergingReporter() = default;

}  // namespace kp
