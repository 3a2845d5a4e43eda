#pragma once

#include "profiling/cli/commands/runs.hpp"

namespace kp::test {

/// Runs `script` with the command as `$KP` and the mock program as `$APP`.
inline Outcome run_script(const Sandbox& folder, const std::string& script,
                          Environment environment = {}) {
  environment.insert({{"KP", program("kp")},
                      {"APP", test_program("kp_mock_app")},
                      {"MPIRUN", KP_MPIRUN " --oversubscribe --bind-to none"},
                      {"TERM", "xterm"},
                      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
  return folder.run({"sh", "-c", script}, environment);
}

inline void expect_run(const Sandbox& folder, const std::string& path, int ranks, int launches) {
  const json report = json_report(folder, path);
  EXPECT_EQ(report["ranks"].get<int>(), ranks) << path;
  EXPECT_EQ(report["kernels"][0]["calls"].get<int>(), launches) << path;
  EXPECT_THAT(report["warnings"].get<Lines>(), IsEmpty()) << path;
}

}  // namespace kp::test
