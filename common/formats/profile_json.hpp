// A `.kp.json` file, as docs/formats.md lays it out.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/output_files.hpp"
#include "model/job_profile.hpp"

namespace kp {

/// Rises only when an older reader would misread a file. New keys do not count.
constexpr int profile_format_version = 1;
constexpr std::string_view profile_format_name = "kp-profile";

/// By the value of `Waste`.
constexpr std::array<std::string_view, 5> waste_names{"", "empty", "onto-itself",
                                                      "overwrites-new-view", "idle"};

/// By the value of `Merge`.
constexpr std::array<std::string_view, 2> merge_names{"sum", "max"};

void write_profile_json(const Profile& profile, const TextSink& sink);
void write_profile_json(const JobProfile& job, const TextSink& sink);

std::string to_profile_json(const Profile& profile);
std::string to_profile_json(const JobProfile& job);

using StoredProfile = std::variant<Profile, JobProfile>;

/// Nothing if `text` is JSON of another format. Throws `FormatError`.
std::optional<StoredProfile> read_stored_profile(std::string_view text);

/// For a caller that knows which of the two `text` holds. Also throws if it holds the other.
template <class Expected = Profile>
std::optional<Expected> from_profile_json(std::string_view text) {
  std::optional<StoredProfile> stored = read_stored_profile(text);
  if (!stored) return std::nullopt;
  return std::get<Expected>(std::move(*stored));
}

}  // namespace kp
