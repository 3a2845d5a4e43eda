#pragma once

#include <map>
#include <set>
#include <vector>

#include "record/snapshot/snapshot.hpp"

namespace kp {

struct ThreadState;

/// A job that hangs prints nothing, and burns its allocation until the scheduler ends it. This
/// notices that the process has stopped making progress, and says where each thread stands. It
/// reads only the totals that the threads keep anyway, so a launch costs no more. Only the watcher
/// uses it.
class StallWatch {
 public:
  enum class Change : std::uint8_t { none, stalled, recovered };

  /// There is no watch if `limit_seconds` is 0.
  explicit StallWatch(double limit_seconds = 0) : limit_seconds_(limit_seconds) {}

  /// About once a second. The threads are those from `newest` on.
  Change look(double now_seconds, const ThreadState* newest, std::uint64_t gpu_records);
  bool is_stalled() const { return is_stalled_; }

  /// As `Snapshot::open_work`, except that a thread which polls MPI counts as inside that call,
  /// wherever in its loop the snapshot has caught it.
  std::vector<OpenWork> open_work(const Snapshot& snapshot) const;
  /// For stderr. This may take seconds, to find the source lines.
  std::vector<std::string> message_lines(const Snapshot& snapshot) const;

 private:
  struct Calls {
    std::uint64_t of_work = 0;  ///< Kernels, copies, MPI calls but polls, and the GPU's records.
    std::uint64_t others = 0;   ///< Regions and fences, which a loop that polls may have too.
    std::map<const Node*, std::uint64_t> polls;
  };

  struct Step {
    SpanKey key;
    const Node* node = nullptr;
    double seconds = 0;
  };

  static std::string text_of(const std::vector<Step>& steps, const AccountsImage& accounts);
  /// The MPI call that the thread has polled most in the last second, or null.
  const Node* busiest_poll(const ThreadImage& thread) const;
  /// For each thread, oldest first, its spans from the outermost.
  std::vector<std::vector<Step>> standings(const Snapshot& snapshot) const;

  double limit_seconds_;
  double now_seconds_ = 0;
  double progress_seconds_ = 0;  ///< When progress was last seen.
  double longest_survived_seconds_ = 0;
  bool is_stalled_ = false;
  Calls calls_;
  std::map<const Node*, std::uint64_t> earlier_polls_;  ///< From the look before the last.
  std::set<std::vector<const Node*>> told_places_;
};

}  // namespace kp
