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
    append({point, point});
    if (parts_.size() > most_parts) lengthen_parts();
  }

  std::vector<Point> points() const;

 private:
  static constexpr std::size_t most_parts = 256;

  struct Part {
    Point highest;
    Point last;
  };

  void append(const Part& part) {
    if (parts_.empty() ||
        parts_.back().last.when >> length_shift_ != part.last.when >> length_shift_) {
      parts_.push_back(part);
      return;
    }
    if (part.highest.bytes > parts_.back().highest.bytes) parts_.back().highest = part.highest;
    parts_.back().last = part.last;
  }

  void lengthen_parts();

  unsigned length_shift_ = 0;  ///< A part is 2 to this power ticks long.
  std::vector<Part> parts_;    ///< Those in which something happened.
};

}  // namespace kp
