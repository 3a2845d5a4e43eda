#pragma once

#include "core/merging/rank_link.hpp"

namespace kp {

/// Opens the MPI module, if the application is running the MPI for which that was built. Throws a
/// `std::runtime_error` that says why not.
RankLink& link_ranks(void (*at_finalize)() noexcept);

}  // namespace kp
