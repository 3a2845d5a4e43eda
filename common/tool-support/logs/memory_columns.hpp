// What the lines of `.mem_events` and `.memspace_usage` files have in common. Scripts parse these
// files, so their layouts are frozen.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text/escape.hpp"
#include "kokkos/names.hpp"
#include "tool-support/logs/record_buffer.hpp"

namespace kp {

/// Starts a line with its time, in seconds.
inline FieldWriter start_line(RecordBuffer& text, std::uint64_t ns) {
  return FieldWriter(text).fixed_point<6>((ns + 500) / 1000);
}

/// A memory space's name without blanks, since scripts split the lines at blanks.
[[gnu::noinline]] inline std::string space_column(std::string_view space) {
  std::string column = printable(name_or_unnamed(space));
  std::replace(column.begin(), column.end(), ' ', '_');
  return column;
}

}  // namespace kp
