#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "base/single_writer_atomic.hpp"
#include "model/durations.hpp"
#include "record/clock.hpp"

namespace kp {

/// How long a node's calls took, in 32 buckets per doubling. One thread writes, and any may read.
/// The first calls are only listed. After those, room for a doubling is made when a call first
/// falls into it.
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
  ~TickHistogram();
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
  static constexpr std::size_t buckets_per_page = 32;

  /// Where there are very many nodes, each has few calls. So a bucket has one byte, and the page
  /// gets room for larger counts only when one overflows.
  struct Page {
    using Carried = std::array<SingleWriterAtomic<std::uint64_t>, buckets_per_page>;

    void add_one(std::size_t bucket) {
      const std::uint8_t before = few[bucket];
      if (before == UINT8_MAX) return set(bucket, calls(bucket) + 1);
      few[bucket] = static_cast<std::uint8_t>(before + 1);
    }
    std::uint64_t calls(std::size_t bucket) const;
    void set(std::size_t bucket, std::uint64_t count);

    std::uint64_t exponent = 0;
    Page* older = nullptr;
    std::array<SingleWriterAtomic<std::uint8_t>, buckets_per_page> few;
    SingleWriterAtomic<Carried*> carried;
  };

  /// A label with a step's number gets only a few calls, which would each take a page of their own.
  struct FirstCalls {
    std::array<SingleWriterAtomic<std::uint16_t>, 27> buckets;
    SingleWriterAtomic<std::uint16_t> size;
  };

  /// The top bits of a real number are its exponent and then the start of its mantissa.
  static std::uint64_t bucket_of(Ticks duration) {
    const auto real = static_cast<double>(static_cast<std::int64_t>(duration));
    std::uint64_t bits = 0;
    std::memcpy(&bits, &real, sizeof bits);
    return bits >> dropped_bits;
  }

  void count(Ticks duration) {
    include(duration, duration);
    const std::uint64_t bucket = bucket_of(duration);
    const std::uint64_t exponent = bucket / buckets_per_page;
    Page* page = recent_[exponent % recent_.size()];
    if (page == nullptr || page->exponent != exponent) return count_slowly(bucket);
    page->add_one(bucket % buckets_per_page);
  }
  [[gnu::noinline]] void count_slowly(std::uint64_t bucket);

  void include(Ticks shortest, Ticks longest) {
    if (shortest < shortest_) shortest_ = shortest;
    if (longest > longest_) longest_ = longest;
  }

  Page& page_for(std::uint64_t exponent);

  std::array<Page*, 4> recent_{};  ///< Several, since durations straddle a power of two.
  SingleWriterAtomic<Ticks> latest_{none};
  SingleWriterAtomic<Page*> newest_;
  SingleWriterAtomic<FirstCalls*> first_calls_;
  SingleWriterAtomic<Ticks> shortest_{UINT64_MAX};
  SingleWriterAtomic<Ticks> longest_;
};

}  // namespace kp
