#pragma once

#include <atomic>

namespace kp {

/// A value that one thread writes while others may read it. On x86 this costs the same as a plain
/// variable. `+=` is not atomic, so there must be a single writer.
template <class Value>
class SingleWriterAtomic {
 public:
  SingleWriterAtomic() = default;
  SingleWriterAtomic(Value value) : value_(value) {}
  SingleWriterAtomic(const SingleWriterAtomic& other) : value_(other.get()) {}
  ~SingleWriterAtomic() = default;

  SingleWriterAtomic& operator=(Value value) {
    value_.store(value, std::memory_order_release);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a load and a store
  SingleWriterAtomic& operator=(const SingleWriterAtomic& other) { return *this = other.get(); }
  SingleWriterAtomic& operator+=(Value amount) { return *this = get() + amount; }

  Value get() const { return value_.load(std::memory_order_acquire); }
  operator Value() const { return get(); }

 private:
  std::atomic<Value> value_{};
};

}  // namespace kp
