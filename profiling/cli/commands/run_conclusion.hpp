// What `kp run` does once the program has ended.
#pragma once

#include <optional>
#include <string>

#include "cli/analysis/summary.hpp"
#include "cli/commands/child_process.hpp"
#include "cli/commands/kokkos_probe.hpp"
#include "cli/commands/run_folder.hpp"
#include "cli/symbols/resolve.hpp"

namespace kp::cli {

struct ToolList {
  std::string entries;
  bool has_profile = false;
  std::filesystem::path first;

  /// Only kp's own tools leave a mark when they are loaded. Costly: it reads the library.
  bool starts_with_ours() const { return is_kp_tool(first); }
};

/// Closes the folder, and stores source lines in its profiles. Returns the run to report on, or
/// else tells the user why there is none.
std::optional<Summary> conclude(const ToolList& tools, const RunFolder& folder,
                                const Ending& ending, LineResolver& resolver);

}  // namespace kp::cli
