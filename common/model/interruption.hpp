// A profile can be taken before the end of its run. Then it says why, and where each thread stood.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kp/kind.hpp"

namespace kp {

/// A region, kernel, copy, fence or MPI call that had begun and not ended.
struct OpenWork {
  std::uint64_t thread = 0;
  Kind kind = Kind::region;
  std::string name;    ///< As a report shows it.
  double seconds = 0;  ///< Since it began.
};

struct Interruption {
  static constexpr std::string_view snapshot = "snapshot";
  static constexpr std::string_view stall = "stall";

  std::string cause;           ///< A signal's name, or one of those. Empty in a complete profile.
  std::vector<OpenWork> open;  ///< By thread, and then outermost first.
};

/// For a run that hangs: a sentence, if that is because a kernel allocates or frees a View.
std::optional<std::string> view_in_kernel_hang(const std::vector<OpenWork>& open);

}  // namespace kp
