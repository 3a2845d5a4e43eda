#pragma once

#include <atomic>
#include <cstddef>

#include "record/annotations.hpp"
#include "record/labels.hpp"
#include "record/repairs.hpp"
#include "record/work_epoch.hpp"

namespace kp {

/// The part of the record that all threads share. None of it is locked for a known call path.
struct Recorder {
  /// Whether some tool wants a detailed profile. Set before the first event.
  bool detailed = false;
  WorkEpoch work;
  Repairs repairs;
  LabelTable labels{repairs};
  Annotations annotations{labels};
  std::atomic<std::size_t> call_paths{0};
};

}  // namespace kp
