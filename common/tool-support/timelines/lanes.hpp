#pragma once

#include <cstdint>
#include <vector>

namespace kp {

/// Spreads intervals over lanes, so that none overlap on one lane. Each goes to the first lane on
/// which it lies before or after all others: what is open at finalize is closed newest first.
///
/// Intervals that all overlap, such as sections that never stop, need a lane each. So the lanes are
/// the leaves of a binary tree, in which the search takes logarithmic time.
class Lanes {
 public:
  /// Returns the lane's number, which for a new lane is the number of those before it. Intervals
  /// may touch.
  std::size_t place(std::uint64_t begin, std::uint64_t end);

 private:
  /// What fits on a lane, or on some lane of a subtree. On an unused lane, everything does.
  struct Room {
    std::uint64_t free_until = UINT64_MAX;
    std::uint64_t free_from = 0;

    bool fits(std::uint64_t begin, std::uint64_t end) const {
      return begin >= free_from || end <= free_until;
    }
  };

  std::size_t first_leaf() const { return tree_.size() / 2; }
  void update_from_children(std::size_t node);
  void double_the_leaves();

  /// The root is node 1, and the children of node `n` are `2n` and `2n + 1`.
  std::vector<Room> tree_{Room{}, Room{}};
};

}  // namespace kp
