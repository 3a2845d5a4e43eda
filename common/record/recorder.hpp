#pragma once

#include <atomic>
#include <cstddef>

#include "record/labels.hpp"
#include "record/repairs.hpp"

namespace kp {

/// The part of the record that all threads share. None of it is touched for a known call path.
struct Recorder {
  Repairs repairs;
  LabelTable labels{repairs};
  std::atomic<std::size_t> call_paths{0};
};

}  // namespace kp
