#include "model/durations.hpp"

#include <algorithm>
#include <cmath>

namespace kp {

int Durations::bucket_of(double seconds) {
  const double index = std::log2(std::max(1.0, seconds * 1e9)) * buckets_per_doubling;
  return static_cast<int>(std::lround(std::min<double>(index, last_bucket)));
}

double Durations::seconds_of(int bucket) {
  return std::exp2(static_cast<double>(bucket) / buckets_per_doubling) * 1e-9;
}

void Durations::include(double shortest, double longest) {
  shortest_ = longest_ < 0 ? shortest : std::min(shortest_, shortest);
  longest_ = std::max(longest_, longest);
}

void Durations::add(Bucket bucket) {
  if (bucket.calls == 0) return;
  const auto place = std::lower_bound(buckets_.begin(), buckets_.end(), bucket,
                                      [](Bucket a, Bucket b) { return a.index < b.index; });
  if (place != buckets_.end() && place->index == bucket.index) {
    place->calls += bucket.calls;
  } else {
    buckets_.insert(place, bucket);
  }
}

Durations& Durations::operator+=(const Durations& other) {
  if (other.empty()) return *this;
  if (empty()) buckets_.reserve(other.buckets_.size());  // Growing would leave up to half unused.
  include(other.shortest(), other.longest());
  for (const Bucket bucket : other.buckets_) add(bucket);
  return *this;
}

double Durations::percentile(double fraction) const {
  double calls = 0;
  for (const Bucket bucket : buckets_) calls += static_cast<double>(bucket.calls);
  double remaining = calls * fraction;
  for (const Bucket bucket : buckets_) {
    remaining -= static_cast<double>(bucket.calls);
    if (remaining <= 0) return std::min(std::max(seconds_of(bucket.index), shortest()), longest());
  }
  return longest();
}

}  // namespace kp
