#include "kp/read_summary.hpp"

#include <set>

#include "kp/console.hpp"
#include "model/summary_builder.hpp"
#include "reader/input_files.hpp"

namespace kp::cli {

Summary read_summary(const std::vector<std::string>& paths) {
  const std::vector<std::filesystem::path> files = find_input_files(paths, Prefer::profile);
  std::set<std::filesystem::path> seen;
  SummaryBuilder builder;
  Progress progress(files.size());
  for (const std::filesystem::path& file : files) {
    progress.advance();
    std::error_code unresolved;  // Reading it will say why, or else it is a pipe.
    if (!seen.insert(std::filesystem::canonical(file, unresolved)).second && !unresolved) continue;
    std::visit([&](const auto& input) { builder.add(input, file.string()); },
               read_input_file(file));
  }
  return std::move(builder).finish();
}

}  // namespace kp::cli
