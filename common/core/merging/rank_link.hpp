// All that the core knows of MPI. The module implements it.
#pragma once

#include <chrono>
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

  /// Makes our own communicator, which the other two need. All ranks must call it.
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

}  // namespace kp
