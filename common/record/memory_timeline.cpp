#include "record/memory_timeline.hpp"

#include <utility>

namespace kp {

void MemoryTimeline::begin_part(Point point) {
  parts_.push_back({point, point});
  while (parts_.size() > most_parts) {
    ++length_shift_;
    for (const Part& part : std::exchange(parts_, {})) {
      if (joins_last_part(part.last.when)) {
        parts_.back().add(part);
      } else {
        parts_.push_back(part);
      }
    }
  }
}

std::vector<MemoryTimeline::Point> MemoryTimeline::points() const {
  std::vector<Point> points;
  for (const Part& part : parts_) {
    points.push_back(part.highest);
    if (part.last.bytes != part.highest.bytes) points.push_back(part.last);
  }
  return points;
}

}  // namespace kp
