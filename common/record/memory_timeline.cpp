#include "record/memory_timeline.hpp"

#include <algorithm>
#include <utility>

namespace kp {

void MemoryTimeline::add(Point point) {
  if (!parts_.empty()) point.when = std::max(point.when, parts_.back().last.when);
  append({point, point});
  while (parts_.size() > most_parts) {
    ++length_shift_;
    for (const Part& part : std::exchange(parts_, {})) append(part);
  }
}

void MemoryTimeline::append(const Part& part) {
  if (parts_.empty() ||
      parts_.back().last.when >> length_shift_ != part.last.when >> length_shift_) {
    parts_.push_back(part);
    return;
  }
  if (part.highest.bytes > parts_.back().highest.bytes) parts_.back().highest = part.highest;
  parts_.back().last = part.last;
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
