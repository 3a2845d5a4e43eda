#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/merging/merging_reporter.hpp"
#include "core/merging/rank_link.hpp"

namespace kp {

enum class Reduction : std::uint8_t {
  reported,
  declined,  ///< All sums came to rank 0, and its `report` returned false.
  failed,    ///< A rank came too late, or threw.
};

/// Adds up all ranks' sums along a binomial tree, lets rank 0 report, and passes word of that back
/// down. A rank holds its own sum and one message at a time. Takes at most twice the `limit`.
///
/// Returns `reported` only if rank 0 has, so a rank that reports itself otherwise loses nothing.
Reduction reduce_over_ranks(RankLink& link, std::chrono::seconds limit,
                            const std::function<std::unique_ptr<RankSum>()>& start_sum);

}  // namespace kp
