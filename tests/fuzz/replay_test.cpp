#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/targets.hpp"
#include "support/sandbox.hpp"

namespace kp::fuzz {
namespace {

TEST(FuzzTargets, HoldOnTheSeedsAndOnWhatFuzzingHasFound) {
  for (const Target& target : targets) {
    int accepted = 0;
    const std::string folder = test::source_path("tests/fuzz/inputs/" + std::string(target.name));
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(accepted += target.run(test::read_file(file.path())) ? 1 : 0) << file.path();
    }
    EXPECT_GT(accepted, 0) << target.name << " has no seed";
  }
}

}  // namespace
}  // namespace kp::fuzz
