#pragma once

#include <cstdint>
#include <vector>

namespace kp {

/// How long single calls took: the extremes exactly, and all of them in a histogram that can be
/// merged. Bucket `b` holds the durations nearest to 2^(b / 16) nanoseconds.
class Durations {
 public:
  /// Packed, since a profile can have millions.
  struct [[gnu::packed]] Bucket {
    int index = 0;
    std::uint64_t calls = 0;
  };

  static constexpr int buckets_per_doubling = 16;
  static constexpr int last_bucket = 64 * buckets_per_doubling;

  static int bucket_of(double seconds);
  static double seconds_of(int bucket);

  /// Widens the extremes, which `add` leaves alone.
  void include(double shortest, double longest);
  void add(Bucket bucket);
  void reserve(std::size_t buckets) { buckets_.reserve(buckets); }
  Durations& operator+=(const Durations& other);

  /// True where they were not recorded, as in a `.dat` file.
  bool empty() const { return buckets_.empty(); }
  double shortest() const { return longest_ < 0 ? 0 : shortest_; }
  double longest() const { return longest_ < 0 ? 0 : longest_; }
  /// Those with calls, in rising order.
  const std::vector<Bucket>& buckets() const { return buckets_; }

  /// The duration that `fraction` of the calls do not exceed, to within 4%. 0 if empty.
  double percentile(double fraction) const;

 private:
  double shortest_ = 0;
  double longest_ = -1;
  std::vector<Bucket> buckets_;
};

}  // namespace kp
