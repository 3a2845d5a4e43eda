#include "record/memory_timeline.hpp"

#include <utility>

namespace kp {

void MemoryTimeline::lengthen_parts() {
  while (parts_.size() > most_parts) {
    ++length_shift_;
    for (const Part& part : std::exchange(parts_, {})) append(part);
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
