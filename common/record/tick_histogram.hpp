#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "base/single_writer_atomic.hpp"
#include "model/durations.hpp"
#include "record/clock.hpp"

namespace kp {

/// How long a node's calls took, in 32 buckets per doubling. One thread writes, and any may read.
class TickHistogram {
 public:
  /// A snapshot has one for each call path, so it is kept small.
  struct Image {
    struct Bucket {
      std::uint64_t index : 16;
      std::uint64_t calls : 48;

      double middle_ticks() const;
    };

    Ticks shortest = 0;
    Ticks longest = 0;
    std::vector<Bucket> buckets;  ///< Those with calls. An index may come more than once.

    Durations in_seconds(double seconds_per_tick) const;
  };

  TickHistogram() = default;
  ~TickHistogram() { delete table_.get(); }
  TickHistogram(const TickHistogram&) = delete;
  TickHistogram& operator=(const TickHistogram&) = delete;

  /// A call is counted only when the next one comes. A store to a place that depends on the clock's
  /// last reading would stall the processor for longer than all the counting takes.
  void add(Ticks duration) {
    if (const Ticks earlier = latest_; earlier != none) count(earlier);
    latest_ = duration;
  }

  /// Takes over the calls of `other`, which is left empty.
  void take_from(TickHistogram& other);

  Image image() const;

 private:
  static constexpr Ticks none = UINT64_MAX;
  static constexpr unsigned dropped_bits = 52 - 5;
  static constexpr unsigned call_bits = 48;

  /// There can be 300,000 nodes, and most use few of the 2,048 buckets. So a bucket shares one word
  /// with its count, and goes into the first free slot from its index on. When a table gets
  /// crowded, a larger one takes the later calls. The old one stays, since another thread may be
  /// reading it.
  struct Table {
    std::vector<SingleWriterAtomic<std::uint64_t>> slots;  ///< Their number is a power of two.
    std::uint64_t mask = 0;                                ///< That number less one.
    std::unique_ptr<Table> older;

    SingleWriterAtomic<std::uint64_t>& slot(std::uint64_t index) { return slots[index & mask]; }
  };

  /// The top bits of a double are its exponent and then the start of its mantissa.
  static std::uint64_t bucket_of(Ticks duration) {
    const auto value = static_cast<double>(static_cast<std::int64_t>(duration));
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits >> dropped_bits;
  }

  void count(Ticks duration) {
    widen_extremes(duration, duration);
    const std::uint64_t bucket = bucket_of(duration);
    if (Table* table = table_) {
      auto& slot = table->slot(bucket);
      if (const std::uint64_t word = slot; word >> call_bits == bucket) {
        slot = word + 1;
        return;
      }
    }
    count_slow(bucket, 1);
  }
  [[gnu::noinline]] void count_slow(std::uint64_t bucket, std::uint64_t calls);

  void widen_extremes(Ticks shortest, Ticks longest) {
    if (shortest < shortest_) shortest_ = shortest;
    if (longest > longest_) longest_ = longest;
  }

  SingleWriterAtomic<Ticks> latest_{none};
  SingleWriterAtomic<Table*> table_;
  SingleWriterAtomic<Ticks> shortest_{UINT64_MAX};
  SingleWriterAtomic<Ticks> longest_;
  /// A label with a step's number gets only a few calls, so the first are listed and need no table.
  std::array<SingleWriterAtomic<std::uint16_t>, 15> first_buckets_;
  SingleWriterAtomic<std::uint16_t> first_calls_;
};

}  // namespace kp
