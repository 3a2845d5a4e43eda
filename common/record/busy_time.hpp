#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace kp {

/// The length of the union of intervals that come in roughly rising order, in bounded memory.
///
/// The newest `exact_intervals` gaps are kept one by one. Older ones are joined into blocks that
/// know only how much of them is covered. So the result is exact, unless an interval that late
/// covers part of a block: it is then taken to overlap the block's cover in proportion.
class BusyTime {
 public:
  static constexpr std::size_t exact_intervals = 16'384;

  void add(std::uint64_t begin_ns, std::uint64_t end_ns);
  double seconds() const { return static_cast<double>(busy_ns_) * 1e-9; }
  double busy_ns_within(std::uint64_t begin_ns, std::uint64_t end_ns) const;

 private:
  struct Block {
    std::uint64_t end = 0;
    std::uint64_t busy = 0;
  };
  using Blocks = std::map<std::uint64_t, Block>;  ///< By their begin. They do not overlap.

  void split_at(std::uint64_t ns);
  void join_older_pairs();

  Blocks blocks_;
  std::uint64_t busy_ns_ = 0;
};

}  // namespace kp
