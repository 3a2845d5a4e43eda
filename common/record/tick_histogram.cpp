#include "record/tick_histogram.hpp"

#include <algorithm>
#include <utility>

namespace kp {

TickHistogram::~TickHistogram() {
  delete first_calls_.get();
  for (Page* page = newest_; page != nullptr;) {
    delete page->carried.get();
    delete std::exchange(page, page->older);
  }
}

std::uint64_t TickHistogram::Page::calls(std::size_t bucket) const {
  const Carried* many = carried;
  return few[bucket] + (many != nullptr ? (*many)[bucket].get() : 0);
}

void TickHistogram::Page::set(std::size_t bucket, std::uint64_t count) {
  const auto low_byte = static_cast<std::uint8_t>(count);
  if (carried == nullptr && count != low_byte) carried = new Carried{};
  if (Carried* many = carried) (*many)[bucket] = count - low_byte;
  few[bucket] = low_byte;
}

TickHistogram::Page& TickHistogram::page_for(std::uint64_t exponent) {
  for (Page* page = newest_; page != nullptr; page = page->older) {
    if (page->exponent == exponent) return *page;
  }
  newest_ = new Page{exponent, newest_, {}, {}};
  return *newest_;
}

void TickHistogram::count_slowly(std::uint64_t bucket) {
  if (first_calls_ == nullptr) first_calls_ = new FirstCalls{};
  FirstCalls& first = *first_calls_;
  if (const std::uint16_t size = first.size; size < first.buckets.size()) {
    first.buckets[size] = static_cast<std::uint16_t>(bucket);
    first.size = static_cast<std::uint16_t>(size + 1);
    return;
  }
  Page& page = page_for(bucket / buckets_per_page);
  recent_[page.exponent % recent_.size()] = &page;
  page.add_one(bucket % buckets_per_page);
}

void TickHistogram::take_from(TickHistogram& other) {
  if (other.latest_ != none) count(other.latest_);
  other.latest_ = none;
  if (FirstCalls* first = other.first_calls_) {
    for (std::size_t call = 0; call < first->size; ++call) count_slowly(first->buckets[call]);
    first->size = 0;
  }
  for (Page* source = other.newest_; source != nullptr; source = source->older) {
    Page& target = page_for(source->exponent);
    for (std::size_t bucket = 0; bucket < buckets_per_page; ++bucket) {
      const std::uint64_t calls = source->calls(bucket);
      if (calls == 0) continue;
      target.set(bucket, target.calls(bucket) + calls);
      source->set(bucket, 0);
    }
  }
  include(other.shortest_, other.longest_);
  other.shortest_ = UINT64_MAX;
  other.longest_ = 0;
}

TickHistogram::Image TickHistogram::image() const {
  Image image{shortest_, longest_, {}};
  const auto add_calls = [&](std::uint64_t bucket, std::uint64_t calls) {
    if (calls > 0) image.buckets.push_back({bucket & 0xffffU, calls & 0xffff'ffff'ffffU});
  };
  if (const FirstCalls* first = first_calls_) {
    for (std::size_t call = 0; call < first->size; ++call) add_calls(first->buckets[call], 1);
  }
  for (const Page* page = newest_; page != nullptr; page = page->older) {
    for (std::uint64_t bucket = 0; bucket < buckets_per_page; ++bucket)
      add_calls(page->exponent * buckets_per_page + bucket, page->calls(bucket));
  }
  if (const Ticks latest = latest_; latest != none) {
    add_calls(bucket_of(latest), 1);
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
