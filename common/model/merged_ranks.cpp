#include "model/merged_ranks.hpp"

#include <algorithm>
#include <tuple>

#include "model/byte_sum.hpp"

namespace kp {

Spread& Spread::operator+=(const Spread& other) {
  if (other.ranks == 0) return *this;
  if (ranks == 0) return *this = other;
  if (std::tie(other.max, slowest) > std::tie(max, other.slowest)) {
    max = other.max;
    slowest = other.slowest;
  }
  min = std::min(min, other.min);
  sum += other.sum;
  ranks += other.ranks;
  return *this;
}

SpanSum& SpanSum::operator+=(const SpanSum& other) {
  timing += other.timing;
  spread += other.spread;
  is_type_name = is_type_name || other.is_type_name;
  return *this;
}

Leak& Leak::operator+=(const Leak& other) {
  allocations += other.allocations;
  bytes = byte_sum(bytes, other.bytes);
  return *this;
}

SomeRanks& SomeRanks::operator+=(const SomeRanks& other) {
  if (yields_to(other)) lowest = other.lowest;
  count += other.count;
  return *this;
}

void MergedRanks::shorten_list() {
  if (listed.size() <= most_listed) return;
  std::sort(listed.begin(), listed.end(), [](const RankRow& a, const RankRow& b) {
    return std::tie(b.kernel_seconds, a.rank) < std::tie(a.kernel_seconds, b.rank);
  });
  listed.resize(most_listed);
  std::sort(listed.begin(), listed.end(),
            [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
}

}  // namespace kp
