// Logs and traces format a record for every event, and `std::string::append` or fmt would cost more
// than all the rest of the event. These classes write the fields straight into the file's buffer.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "base/single_writer_atomic.hpp"

namespace kp {

/// The bytes that wait to be written to a file. A signal or an exception can interrupt a record
/// half way, so a record counts only from the `commit` that follows it.
class RecordBuffer {
 public:
  /// A buffer that holds this much should be written out. With 64 KiB, a trace took a fifth longer.
  static constexpr std::size_t full_bytes = std::size_t{256} << 10U;

  RecordBuffer& operator+=(std::string_view bytes) {
    extend_to(std::copy(bytes.begin(), bytes.end(), room_for(bytes.size())));
    return *this;
  }

  /// Returns the place for up to `count` more bytes. Call `extend_to` with the end of those.
  char* room_for(std::size_t count) {
    if (size_ + count > capacity_) grow(size_ + count);
    return data_.get() + size_;
  }
  void extend_to(const char* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  void commit() { committed_ = size_; }
  void roll_back() { size_ = committed_; }
  void clear() { committed_ = size_ = 0; }
  std::string_view committed() const { return {data_.get(), committed_}; }

 private:
  /// Growing frees a block, which hangs if a signal has stopped a thread inside `malloc`. So the
  /// first block is large enough for all but huge labels. Its unused pages are never touched.
  [[gnu::noinline]] void grow(std::size_t needed) {
    const std::size_t capacity = 2 * std::max(needed, full_bytes);
    decltype(data_) larger(new char[capacity]);
    std::copy_n(data_.get(), size_, larger.get());
    data_.swap(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<char[]> data_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch it all
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  SingleWriterAtomic<std::size_t> committed_;
};

/// "000001002...999", and spare bytes so that four can be read from any digit.
inline constexpr std::array<char, 3003> three_digit_numbers = [] {
  std::array<char, 3003> digits{};
  for (std::size_t place = 0; place < 3000; ++place) {
    const std::size_t weight = place % 3 == 0 ? 100 : place % 3 == 1 ? 10 : 1;
    digits[place] = static_cast<char>('0' + place / 3 / weight % 10);
  }
  return digits;
}();

/// A short text that is copied at its full capacity: a copy of fixed length needs no branch or
/// call.
struct PaddedText {
  PaddedText() = default;
  explicit PaddedText(std::string_view text) : size(text.copy(bytes.data(), bytes.size())) {}

  std::array<char, 48> bytes{};
  std::size_t size = 0;
};

/// Appends fields of bounded length to a buffer, with one check for room in all. Append nothing
/// else to the buffer until `finish`.
class FieldWriter {
 public:
  static constexpr std::size_t most_bytes = 256;

  explicit FieldWriter(RecordBuffer& buffer) : buffer_(buffer), end_(buffer.room_for(most_bytes)) {}
  /// Only `first` may have any length, and so hold a user's text.
  FieldWriter(RecordBuffer& buffer, std::string_view first)
      : buffer_(buffer), end_(buffer.room_for(first.size() + most_bytes)) {
    text(first);
  }

  FieldWriter& text(std::string_view part) {
    std::memcpy(end_, part.data(), part.size());
    return advance_to(end_ + part.size());
  }

  FieldWriter& text(const PaddedText& part) {
    std::memcpy(end_, part.bytes.data(), part.bytes.size());
    return advance_to(end_ + part.size);
  }

  /// Takes half the instructions of `std::to_chars`. `Groups` counts the groups of three digits.
  template <unsigned Groups = 7>
  FieldWriter& number(std::uint64_t value) {
    if (value < 10) return last_digits(value, 1);
    if constexpr (Groups > 1) {
      if (value >= 1000) {
        const std::uint64_t thousands = value / 1000;
        const std::uint64_t rest = value - 1000 * thousands;
        return number<Groups - 1>(thousands).last_digits(rest, 3);
      }
    }
    return value < 100 ? last_digits(value, 2) : last_digits(value, 3);
  }

  /// `value` counts units of the last decimal. Integers print many times faster than doubles.
  template <unsigned Decimals>
  FieldWriter& fixed_point(std::uint64_t value) {
    static_assert(Decimals == 1 || Decimals % 3 == 0);
    constexpr std::uint64_t divisor = Decimals == 1 ? 10 : 1000;
    const std::uint64_t high = value / divisor;
    const std::uint64_t low = value - divisor * high;
    if constexpr (Decimals > 3) {
      return fixed_point<Decimals - 3>(high).last_digits(low, 3);
    } else {
      return number(high).text(".").last_digits(low, Decimals);
    }
  }

  /// For a field of another kind: write it from `end`, and pass where it stops to `advance_to`.
  char* end() const { return end_; }
  FieldWriter& advance_to(char* new_end) {
    end_ = new_end;
    return *this;
  }

  /// Returns the buffer, which now has the fields.
  RecordBuffer& finish() {
    buffer_.extend_to(end_);
    return buffer_;
  }

 private:
  /// Copying four bytes takes one instruction. The next field overwrites the surplus.
  FieldWriter& last_digits(std::uint64_t below_1000, std::size_t count) {
    std::memcpy(end_, &three_digit_numbers[3 * below_1000 + 3 - count], 4);
    return advance_to(end_ + count);
  }

  RecordBuffer& buffer_;
  char* end_;
};

/// A pointer as glibc prints `%p`.
class PointerText {
 public:
  explicit PointerText(const void* pointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const char* end = std::to_chars(&text_[2], text_.data() + text_.size(), address, 16).ptr;
    size_ = pointer == nullptr ? 0 : static_cast<std::size_t>(end - text_.data());
  }

  std::string_view view() const {
    return size_ == 0 ? "(nil)" : std::string_view(text_.data(), size_);
  }

 private:
  std::array<char, 2 + 2 * sizeof(void*)> text_{'0', 'x'};
  std::size_t size_;
};

}  // namespace kp
