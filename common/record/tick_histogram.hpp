#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "model/durations.hpp"
#include "record/clock.hpp"
#include "record/shared.hpp"

namespace kp {

/// How long a node's calls took, in 32 buckets per doubling. One thread writes, and any may read.
/// Room for a doubling is made when a call first falls into it, but none for a single call.
class TickHistogram {
 public:
  struct Image {
    Ticks shortest = 0;
    Ticks longest = 0;
    std::vector<std::pair<double, std::uint64_t>> calls_by_ticks;

    Durations in_seconds(double seconds_per_tick) const;
  };

  TickHistogram() = default;
  ~TickHistogram();
  TickHistogram(const TickHistogram&) = delete;
  TickHistogram& operator=(const TickHistogram&) = delete;

  void add(Ticks duration) {
    const std::uint64_t bits = bits_of(duration);
    const std::uint64_t exponent = bits >> mantissa_bits;
    Page* page = recent_[exponent % recent_.size()];
    if (page == nullptr || page->exponent != exponent) return add_slowly(duration);
    page->add_one((bits >> dropped_bits) % buckets_per_page);
    include(duration, duration);
  }

  /// Takes over the calls of `other`, which is left empty.
  void take_from(TickHistogram& other);

  Image image() const;

 private:
  static constexpr unsigned mantissa_bits = 52;
  static constexpr unsigned dropped_bits = mantissa_bits - 5;
  static constexpr std::size_t buckets_per_page = 32;

  /// Where there are very many nodes, each has few calls. So a bucket has one byte, and the page
  /// gets room for larger counts only when one overflows.
  struct Page {
    using Carried = std::array<Shared<std::uint64_t>, buckets_per_page>;

    void add_one(std::size_t bucket) {
      const std::uint8_t before = few[bucket];
      if (before == UINT8_MAX) return set(bucket, calls(bucket) + 1);
      few[bucket] = static_cast<std::uint8_t>(before + 1);
    }
    std::uint64_t calls(std::size_t bucket) const;
    void set(std::size_t bucket, std::uint64_t count);

    std::uint64_t exponent = 0;
    Page* older = nullptr;
    std::array<Shared<std::uint8_t>, buckets_per_page> few;
    Shared<Carried*> carried;
  };

  void include(Ticks shortest, Ticks longest) {
    if (shortest < shortest_) shortest_ = shortest;
    if (longest > longest_) longest_ = longest;
  }

  /// The top bits of a real number are its exponent and then the start of its mantissa.
  static std::uint64_t bits_of(Ticks duration) {
    const auto real = static_cast<double>(static_cast<std::int64_t>(duration));
    std::uint64_t bits = 0;
    std::memcpy(&bits, &real, sizeof bits);
    return bits;
  }

  bool is_empty() const { return shortest_ == UINT64_MAX; }
  /// That call is in no page, and `shortest_` stands for it.
  bool has_single_call() const { return newest_ == nullptr && !is_empty(); }
  void add_slowly(Ticks duration);
  void add_to_page(Ticks duration);
  Page& page_for(std::uint64_t exponent);

  std::array<Page*, 4> recent_{};  ///< Several, since durations straddle a power of two.
  Shared<Page*> newest_;
  Shared<Ticks> shortest_{UINT64_MAX};
  Shared<Ticks> longest_;
};

}  // namespace kp
