#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>

#include "model/profile.hpp"

namespace kp {

/// Reads a profile, lets `add_lines` add to its `code.lines`, and stores those in the file. All
/// else in the file stays as it is, byte for byte, and the file is replaced in one step or not at
/// all. Returns how many stacks were added, which is 0 for a timer file. Throws with a message that
/// names the file.
std::size_t store_lines(const std::filesystem::path& file,
                        const std::function<void(Measurements&)>& add_lines);

}  // namespace kp
