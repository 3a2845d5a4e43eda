#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "kokkos/view_storage.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {

/// Real memory that is reported as Kokkos reports a View's. It stays readable after `free`.
class MockView {
 public:
  /// Until `allocate`, a test may change the memory, `address` and `space`. A raw allocation has a
  /// header of 0 bytes.
  MockView(std::string label, std::size_t words, std::size_t header_bytes = 128)
      : storage(header_bytes / 8 + words + guard_words),
        address(reinterpret_cast<std::uintptr_t>(storage.data())),
        label_(std::move(label)),
        words_(words),
        header_bytes_(header_bytes) {}
  MockView(const MockKokkos& kokkos, std::string label, std::size_t words = 100)
      : MockView(std::move(label), words) {
    allocate(kokkos);
  }
  MockView(const MockView&) = delete;
  MockView& operator=(const MockView&) = delete;

  void allocate(const MockKokkos& kokkos) {
    kokkos.allocate(label_, address, reported_bytes(), space);
    record_ = {0, address, block_bytes()};
    if (header_bytes_ > 0) storage[0] = reinterpret_cast<std::uintptr_t>(&record_);
  }
  void free(const MockKokkos& kokkos) const {
    kokkos.free(label_, address, reported_bytes(), space);
  }

  std::size_t block_bytes() const { return header_bytes_ + 8 * words_; }
  std::uint64_t* words() { return storage.data() + header_bytes_ / 8; }

  template <class Value>
  Value get(std::size_t index) {
    Value value;
    std::memcpy(&value, reinterpret_cast<char*>(words()) + index * sizeof value, sizeof value);
    return value;
  }
  template <class Value>
  void set(std::size_t index, Value value) {
    std::memcpy(reinterpret_cast<char*>(words()) + index * sizeof value, &value, sizeof value);
  }
  template <class Value>
  void fill(Value value) {
    for (std::size_t index = 0; index < 8 * words_ / sizeof value; ++index) set(index, value);
  }

  static constexpr std::size_t guard_words = 64;

  std::vector<std::uint64_t>
      storage;  ///< The header, the values, and words that are not the View's.
  std::uintptr_t address;
  std::string space = "Host";

 private:
  std::size_t reported_bytes() const { return words_ > 0 ? 8 * words_ : header_bytes_; }

  std::string label_;
  std::size_t words_;
  std::size_t header_bytes_;
  AllocationRecordStart record_;
};

}  // namespace kp::test
