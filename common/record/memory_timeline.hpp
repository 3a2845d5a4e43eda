#pragma once

#include <cstdint>
#include <vector>

#include "record/clock.hpp"

namespace kp {

/// A space's live bytes over time, in bounded memory. Time is cut into equal parts, which double
/// in length as the run goes on. Each keeps its highest and its last point.
class MemoryTimeline {
 public:
  struct Point {
    Ticks when = 0;
    std::uint64_t bytes = 0;
  };

  void add(Point point);
  std::vector<Point> points() const;

 private:
  static constexpr std::size_t most_parts = 256;

  struct Part {
    Point highest;
    Point last;
  };

  void append(const Part& part);

  unsigned length_shift_ = 0;  ///< A part is 2 to this power ticks long.
  std::vector<Part> parts_;    ///< Those in which something happened.
};

}  // namespace kp
