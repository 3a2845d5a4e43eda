#include "base/text/format.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/input/input_files.hpp"
#include "cli/symbols/resolve.hpp"
#include "cli/symbols/stored_lines.hpp"

namespace kp::cli {

int resolve_command(const std::vector<std::string>& paths) {
  LineResolver resolver;
  const std::vector<std::filesystem::path> files = find_input_files(paths, Prefer::profile);
  std::size_t changed = 0;
  int status = 0;
  for (const std::filesystem::path& file : files) {
    try {
      if (store_lines(file, [&](Measurements& profile) { resolver.resolve(profile); }) > 0)
        ++changed;
    } catch (const std::runtime_error& error) {
      tell(error.what());  // One damaged file must not cost the other ranks their lines.
      status = error_status;
    }
  }
  for (const std::string& problem : resolver.problems()) tell(problem);
  show(formatted("Added source lines to {} of {} file{}.\n", changed, files.size(),
                 files.size() == 1 ? "" : "s"));
  return status;
}

}  // namespace kp::cli
