#include "tool-support/timelines/lanes.hpp"

#include <algorithm>

namespace kp {

std::size_t Lanes::place(std::uint64_t begin, std::uint64_t end) {
  if (!tree_[1].fits(begin, end)) double_the_leaves();
  std::size_t leaf = 1;
  while (leaf < first_leaf()) leaf = tree_[2 * leaf].fits(begin, end) ? 2 * leaf : 2 * leaf + 1;

  Room& lane = tree_[leaf];
  lane = {std::min(lane.free_until, begin), std::max(lane.free_from, end)};
  for (std::size_t node = leaf / 2; node > 0; node /= 2) update_from_children(node);
  return leaf - first_leaf();
}

void Lanes::update_from_children(std::size_t node) {
  const Room& left = tree_[2 * node];
  const Room& right = tree_[2 * node + 1];
  tree_[node] = {std::max(left.free_until, right.free_until),
                 std::min(left.free_from, right.free_from)};
}

void Lanes::double_the_leaves() {
  const std::size_t leaves = first_leaf();
  tree_.resize(4 * leaves);
  std::copy_n(&tree_[leaves], leaves, &tree_[2 * leaves]);
  for (std::size_t node = first_leaf() - 1; node > 0; --node) update_from_children(node);
}

}  // namespace kp
