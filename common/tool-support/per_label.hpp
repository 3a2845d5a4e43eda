#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>

#include "kp/events.hpp"
#include "record/limits.hpp"

namespace kp {

/// An atomic number for each `Span::label_id`, at first 0. Labels without an id share one.
template <class Number>
class PerLabel {
 public:
  PerLabel() {
    if (!numbers_) throw std::bad_alloc();
  }

  std::atomic<Number>& operator[](std::uint32_t label_id) {
    return numbers_.get()[label_id == Span::no_label_id ? limits::labels : label_id];
  }

 private:
  // `calloc` leaves the pages of unused ids untouched.
  std::unique_ptr<std::atomic<Number>, void (*)(void*)> numbers_{
      static_cast<std::atomic<Number>*>(
          std::calloc(limits::labels + 1, sizeof(std::atomic<Number>))),
      std::free};
};

}  // namespace kp
