// The words for the hardware and for a GPU launch, which the report and the diff share.
#pragma once

#include <string>

#include "model/hardware.hpp"
#include "model/launch_shapes.hpp"

namespace kp {

/// Such as `8 threads on 8 cores, NVIDIA H100 with 132 multiprocessors`. Empty if nothing is known,
/// and for a single thread with no GPU, to which the other cores do not matter.
std::string hardware_text(const Hardware& hardware);

/// Each is empty if it is unknown or 0.
struct ShapeTexts {
  explicit ShapeTexts(const LaunchGroup& group);

  std::string grid;
  std::string block;
  std::string tile;
  std::string waves;
  std::string occupancy;
  std::string limit;
  std::string registers;
  std::string shared;
  std::string local;
};

}  // namespace kp
