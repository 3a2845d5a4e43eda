#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/name_pattern.hpp"

namespace kp::view_check {

/// The tool's settings, read once. A bad one gets a message, and its default holds.
struct Options {
  Options();

  bool chooses_view(std::string_view label) const;
  bool chooses_kernel(std::string_view name) const;

  std::optional<NamePattern> views;
  std::optional<NamePattern> excused_views;
  std::optional<NamePattern> kernels;
  std::uint64_t first_launch;
  std::uint64_t every;
  bool poisons;
  bool takes_backtraces;
  int signal;  ///< 0 for none.
};

}  // namespace kp::view_check
