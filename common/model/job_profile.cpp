#include "model/job_profile.hpp"

#include <algorithm>
#include <tuple>

#include "model/arithmetic.hpp"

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

std::string process_peaks_line(const Spread& kb) {
  const auto text = [](double value) { return std::to_string(static_cast<std::uint64_t>(value)); };
  return "  Max: " + text(kb.max) + ", Min: " + text(kb.min) + ", Ave: " + text(kb.mean()) +
         " kB\n";
}

Leak& Leak::operator+=(const Leak& other) {
  allocations += other.allocations;
  bytes = byte_sum(bytes, other.bytes);
  return *this;
}

SomeRanks& SomeRanks::operator+=(const SomeRanks& other) {
  if (other.count > 0 && (count == 0 || other.lowest < lowest)) lowest = other.lowest;
  count += other.count;
  return *this;
}

void JobProfile::shorten_list() {
  if (ranks.size() <= most_listed) return;
  std::sort(ranks.begin(), ranks.end(), [](const RankRow& a, const RankRow& b) {
    return std::tie(b.kernel_seconds, a.rank) < std::tie(a.kernel_seconds, b.rank);
  });
  ranks.resize(most_listed);
  std::sort(ranks.begin(), ranks.end(),
            [](const RankRow& a, const RankRow& b) { return a.rank < b.rank; });
}

}  // namespace kp
