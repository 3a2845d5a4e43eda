// .ci/check-layers, on a small source tree.
#include <gmock/gmock.h>

#include "support/sandbox.hpp"

namespace kp::test {
namespace {

Outcome check_layers(const std::string& file, const std::string& included) {
  const Sandbox tree;
  tree.write("common/CMakeLists.txt", "foreach(layer base core)\n");
  tree.write("profiling/cli/CMakeLists.txt", "foreach(layer analysis commands)\n");
  tree.write("debugging/logger/logger.cpp", "#include \"core/roles.hpp\"\n");
  tree.write(file, "#pragma once\n#include \"" + included + "\"\n");
  return tree.run({source_path(".ci/check-layers"), tree.path()});
}

TEST(Layers, AnIncludeMayRunDownOrStayInItsFolder) {
  for (const auto& [file, included] : {std::pair{"common/core/a.hpp", "base/b.hpp"},
                                       {"common/base/a.hpp", "kp/tool.hpp"},
                                       {"profiling/timer/a.hpp", "timer/b.hpp"},
                                       {"profiling/cli/commands/a.hpp", "cli/analysis/b.hpp"}}) {
    const Outcome check = check_layers(file, included);
    EXPECT_EQ(check.status, 0) << check.out << check.err;
  }
}

TEST(Layers, AnIncludeThatRunsUpOrIntoAnotherToolFails) {
  for (const auto& [file, included] : {std::pair{"common/base/a.hpp", "core/b.hpp"},
                                       {"common/base/a.hpp", "base/../core/b.hpp"},
                                       {"common/unlisted/a.hpp", "base/b.hpp"},
                                       {"profiling/timer/a.hpp", "stack/b.hpp"},
                                       {"profiling/cli/analysis/a.hpp", "cli/commands/b.hpp"}}) {
    const Outcome check = check_layers(file, included);
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.out, testing::StartsWith(std::string(file) + ":2: " + included));
  }
}

}  // namespace
}  // namespace kp::test
