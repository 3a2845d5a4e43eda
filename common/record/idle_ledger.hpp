#pragma once

#include <deque>
#include <unordered_map>

#include "model/slices.hpp"
#include "record/busy_time.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// The host was at `node` from a random instant until its next event.
struct HostStay {
  const Node* node = nullptr;
  std::uint64_t from_ns = 0;
  std::uint64_t to_ns = 0;
  /// The first instant also stands for this much time, in which nobody looked.
  double unseen_ns = 0;
  double weight = 1;
  std::uint64_t launches = 0;  ///< How many had been made when it ended.
  /// The fence or copy before it, if any, and until when that is to blame for idle time.
  const Node* last_wait = nullptr;
  std::uint64_t blamed_until_ns = 0;
};

/// Estimates where the host was while the GPUs were idle. Keeping each of the host's events until
/// the GPU's records come would slow every launch, so this takes `HostStay`s. They begin as a
/// Poisson process does, so the estimate is unbiased, and is nearly exact for long stays.
class IdleLedger {
 public:
  struct Idle {
    double seconds = 0;
    double seen_seconds = 0;    ///< The same estimate of all the host's time there.
    double seconds_after = 0;   ///< For which the node is to blame, as a `last_wait`.
    double heaviest_after = 0;  ///< The most that one stay has added to that.
    Slices slices;
  };
  using Image = std::unordered_map<const Node*, Idle>;

  void add(const HostStay& stay);
  /// `busy` has the work of the first `launches`.
  void settle(const BusyTime& busy, std::uint64_t launches);
  /// As if `busy` had all work.
  Image image(const BusyTime& busy) const;
  static void book(const HostStay& stay, const BusyTime& busy, Image& image);

 private:
  std::deque<HostStay> waiting_;
  Image settled_;
};

}  // namespace kp
