#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/symbols/module_code.hpp"
#include "model/profile.hpp"

namespace kp {

/// Adds to `profile.code.lines` each stack of its sites and sampled functions that it lacks and
/// that can be resolved on this machine. Returns sentences for the user on what could not (rebuilt
/// or missing program).
std::vector<std::string> resolve_lines(Measurements& profile);

/// The same for many profiles, which mostly have the same modules and stacks.
class LineResolver {
 public:
  void resolve(Measurements& profile);

  /// The first few frames of `stack` outside Kokkos. Nothing if it cannot be resolved.
  std::optional<std::vector<SourceLine>> users_frames(const CodeTable& code,
                                                      const std::string& stack);

  /// The mangled name of the innermost function of `stack` that shows the type of a View's values.
  /// Empty if there is none.
  std::string view_symbol(const CodeTable& code, const std::string& stack);

  /// Sentences for the user on all that could not be resolved so far.
  std::vector<std::string> problems() const;

 private:
  struct OpenedModule {
    std::unique_ptr<ModuleCode> code;  ///< Null for the reason in `problem`.
    std::string problem;
    std::map<std::uint64_t, std::vector<SourceLine>> frames_by_offset;
  };

  OpenedModule& opened(const Module& module);
  SourceLine sampled_function(const CodeTable& code, const std::string& label, bool with_line);

  std::map<std::pair<std::string, std::string>, OpenedModule> modules_;  ///< By path and build.
  std::map<std::string, std::set<std::string>> paths_by_problem_;
};

}  // namespace kp
