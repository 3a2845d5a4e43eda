// A `.kp.json` file, as docs/formats.md lays it out.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/output_files.hpp"
#include "model/profile.hpp"

namespace kp {

/// Rises only when an older reader would misread a file. New keys do not count.
constexpr int profile_format_version = 1;
constexpr std::string_view profile_format_name = "kp-profile";

/// By the value of `Waste`.
constexpr std::array<std::string_view, 5> waste_names{"", "empty", "onto-itself",
                                                      "overwrites-new-view", "idle"};

std::string to_profile_json(const Profile& profile);

/// Nothing if `text` is JSON of another format. Throws `FormatError`.
std::optional<Profile> from_profile_json(std::string_view text);

}  // namespace kp
