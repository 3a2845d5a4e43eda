#pragma once

#include <algorithm>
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

  void add(Point point) {
    if (!parts_.empty()) point.when = std::max(point.when, parts_.back().last.when);
    if (!joins_last_part(point.when)) return begin_part(point);
    parts_.back().add({point, point});
  }

  std::vector<Point> points() const;

 private:
  static constexpr std::size_t most_parts = 256;

  struct Part {
    Point highest;
    Point last;

    void add(const Part& later) {
      if (later.highest.bytes > highest.bytes) highest = later.highest;
      last = later.last;
    }
  };

  bool joins_last_part(Ticks when) const {
    return !parts_.empty() && parts_.back().last.when >> length_shift_ == when >> length_shift_;
  }
  [[gnu::noinline]] void begin_part(Point point);

  unsigned length_shift_ = 0;  ///< A part is 2 to this power ticks long.
  std::vector<Part> parts_;    ///< Those in which something happened.
};

}  // namespace kp
