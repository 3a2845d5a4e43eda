#include "record/tick_histogram.hpp"

#include <algorithm>

namespace kp {
namespace {

constexpr std::uint64_t low_48_bits = 0xffff'ffff'ffff;

}  // namespace

void TickHistogram::count_slow(std::uint64_t bucket, std::uint64_t calls) {
  constexpr std::size_t most_probes = 12;
  constexpr std::size_t first_slots = 16;
  if (const std::uint16_t listed = first_calls_; calls == 1 && listed < first_buckets_.size()) {
    first_buckets_[listed] = static_cast<std::uint16_t>(bucket);
    first_calls_ = static_cast<std::uint16_t>(listed + 1);
    return;
  }
  Table* table = table_;
  for (std::size_t probe = 0; table != nullptr && probe < most_probes; ++probe) {
    auto& slot = table->slot(bucket + probe);
    if (slot != 0 && slot >> call_bits != bucket) continue;
    // Probing is slow, so a bucket that is hit often earns a larger table.
    if (probe > 0 && (slot & low_48_bits) > table->mask * table->mask / 4) break;
    slot = (slot | bucket << call_bits) + calls;
    return;
  }
  auto larger = std::make_unique<Table>();
  larger->slots.resize(table != nullptr ? 4 * table->slots.size() : first_slots);
  larger->mask = larger->slots.size() - 1;
  larger->slot(bucket) = (bucket << call_bits) + calls;
  larger->older.reset(table);
  table_ = larger.release();
}

void TickHistogram::take_from(TickHistogram& other) {
  if (other.latest_ != none) count(other.latest_);
  other.latest_ = none;
  if (other.shortest_ == UINT64_MAX) return;  // Nearly always there was just that one call.
  for (std::size_t call = 0; call < other.first_calls_; ++call)
    count_slow(other.first_buckets_[call], 1);
  other.first_calls_ = 0;
  for (Table* table = other.table_; table != nullptr; table = table->older.get()) {
    for (auto& slot : table->slots) {
      if (slot != 0) count_slow(slot >> call_bits, slot & low_48_bits);
      slot = 0;
    }
  }
  widen_extremes(other.shortest_, other.longest_);
  other.shortest_ = UINT64_MAX;
  other.longest_ = 0;
}

TickHistogram::Image TickHistogram::image() const {
  Image image{shortest_, longest_, {}};
  for (std::size_t call = 0; call < first_calls_; ++call)
    image.buckets.push_back({first_buckets_[call], 1});
  for (const Table* table = table_; table != nullptr; table = table->older.get()) {
    for (const std::uint64_t word : table->slots) {
      if (word != 0)
        image.buckets.push_back(
            {static_cast<std::uint16_t>(word >> call_bits), word & low_48_bits});
    }
  }
  if (const Ticks latest = latest_; latest != none) {
    image.buckets.push_back({bucket_of(latest) & 0xffffU, 1});
    image.shortest = std::min(image.shortest, latest);
    image.longest = std::max(image.longest, latest);
  }
  image.buckets.shrink_to_fit();
  return image;
}

double TickHistogram::Image::Bucket::middle_ticks() const {
  const std::uint64_t bits = (2 * std::uint64_t{index} + 1) << (dropped_bits - 1);
  double middle = 0;
  std::memcpy(&middle, &bits, sizeof middle);
  return middle;
}

Durations TickHistogram::Image::in_seconds(double seconds_per_tick) const {
  Durations durations;
  if (buckets.empty()) return durations;
  durations.include(static_cast<double>(shortest) * seconds_per_tick,
                    static_cast<double>(longest) * seconds_per_tick);
  for (const Bucket bucket : buckets)
    durations.add({Durations::bucket_of(bucket.middle_ticks() * seconds_per_tick), bucket.calls});
  return durations;
}

}  // namespace kp
