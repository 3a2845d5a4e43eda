#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kp/kind.hpp"

namespace kp {

/// A region, kernel, copy or fence that had begun and not ended.
struct OpenWork {
  std::uint64_t thread = 0;
  Kind kind = Kind::region;
  std::string name;    ///< As a report shows it.
  double seconds = 0;  ///< Since it began.
};

/// Why a profile was taken before the end of its run, and what was going on then.
struct Interruption {
  static constexpr std::string_view snapshot = "snapshot";

  std::string cause;           ///< A signal's name, or `snapshot`. Empty in a complete profile.
  std::vector<OpenWork> open;  ///< By thread, and then outermost first.
};

}  // namespace kp
