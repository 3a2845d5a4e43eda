// All that the core knows of MPI: a link between the ranks, which the module implements, and a
// reduction over it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace kp {

using Deadline = std::chrono::steady_clock::time_point;

/// Messages between the ranks of `MPI_COMM_WORLD`. No call outlasts its deadline, and an error is
/// the same as a deadline that has passed. Never destroyed, since MPI may still hold its buffers.
class RankLink {
 public:
  virtual int rank() const = 0;
  virtual int ranks() const = 0;

  /// Makes our own communicator, which `send` and `receive` need. All ranks must call it.
  virtual bool connect(Deadline deadline) = 0;
  virtual bool send(int to, std::string message, Deadline deadline) = 0;
  virtual std::optional<std::string> receive(int from, Deadline deadline) = 0;

 protected:
  ~RankLink() = default;
};

/// The module's one export. Communicates nothing, and has `at_finalize` called at the start of
/// `MPI_Finalize`. Null if this thread may not call MPI. Throws if the MPI has another ABI.
using LinkRanks = RankLink*(void (*at_finalize)() noexcept);
constexpr const char* link_ranks_symbol = "kp_link_ranks";

/// Opens the MPI module, if the application is running the MPI for which that was built. Throws a
/// `std::runtime_error` that says why not.
RankLink& link_ranks(void (*at_finalize)() noexcept);

class RankSum;

enum class Reduction : std::uint8_t {
  reported,
  declined,  ///< All sums came to rank 0, and its `report` returned false.
  failed,    ///< A rank came too late, or threw.
};

/// Adds up all ranks' sums along a binomial tree, lets rank 0 report, and passes the outcome back
/// down. A rank holds its own sum and one message at a time. Takes at most twice the `limit`.
///
/// Returns `reported` only if rank 0 has, and otherwise each rank must report on its own.
Reduction reduce_over_ranks(RankLink& link, std::chrono::seconds limit,
                            const std::function<std::unique_ptr<RankSum>()>& start_sum);

}  // namespace kp
