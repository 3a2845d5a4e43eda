#pragma once

#include <functional>
#include <memory>

#include "core/merging/merging_reporter.hpp"
#include "core/merging/rank_link.hpp"

namespace kp {

/// Adds up all ranks' sums along a binomial tree, lets rank 0 report, and passes word of that back
/// down. A rank holds its own sum and one message at a time. Takes at most twice the `limit`.
///
/// Returns true only if rank 0 has reported, so a rank that reports itself otherwise loses nothing.
/// If any rank fails or throws, all get false.
bool reduce_over_ranks(RankLink& link, std::chrono::seconds limit,
                       const std::function<std::unique_ptr<RankSum>()>& start_sum);

}  // namespace kp
