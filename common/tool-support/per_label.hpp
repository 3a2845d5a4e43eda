#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "record/limits.hpp"

namespace kp {

/// An atomic number or pointer for each `Span::label_id`, at first 0. Threads can look it up with
/// no lock. Labels without an id share one entry.
template <class Value>
class PerLabel {
 public:
  PerLabel() {
    if (!values_) throw std::bad_alloc();
  }

  std::atomic<Value>& operator[](std::uint32_t label_id) {
    return values_.get()[std::min<std::size_t>(label_id, limits::labels)];
  }

 private:
  // `calloc` leaves the pages of unused ids untouched.
  std::unique_ptr<std::atomic<Value>, void (*)(void*)> values_{
      static_cast<std::atomic<Value>*>(std::calloc(limits::labels + 1, sizeof(std::atomic<Value>))),
      std::free};
};

}  // namespace kp
