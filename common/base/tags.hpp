// A scaling study varies things that kp cannot see, such as the size of the problem. So the user
// tags each run with KEY=VALUE pairs, which the profile keeps among its metadata.
#pragma once

#include <optional>
#include <string_view>

#include "base/text/strings.hpp"

namespace kp {

/// Between the tags in `setting::tags`.
constexpr char tag_separator = ';';
/// Before a tag's key in the metadata.
constexpr std::string_view tag_prefix = "tag:";

struct Tag {
  std::string_view key;
  std::string_view value;
};

/// Nothing unless the text is KEY=VALUE, with neither empty.
inline std::optional<Tag> parse_tag(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  const Tag tag{trimmed(text.substr(0, equals)), trimmed(text.substr(equals + 1))};
  return tag.key.empty() || tag.value.empty() ? std::nullopt : std::optional(tag);
}

}  // namespace kp
