#include <gmock/gmock.h>

#include "base/text/strings.hpp"
#include "support/random_stream.hpp"
#include "vendor_run.hpp"

namespace kp::test {
namespace {

class RandomRanges : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Roctx, RandomRanges, testing::Values("roctx"));
#ifdef KP_HAS_NVTX
INSTANTIATE_TEST_SUITE_P(Nvtx, RandomRanges, testing::Values("nvtx", "nvtx_focused"));
#endif
#ifdef KP_HAS_VTUNE
INSTANTIATE_TEST_SUITE_P(Vtune, RandomRanges, testing::Values("vtune", "vtune_focused"));
#endif

// Label: threads
TEST_P(RandomRanges, VendorIsNeverToldToEndWhatIsNotOpen) {
  for (unsigned seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const RandomStream stream(seed);
    const VendorRun run(GetParam(), stream);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(lines_with(run.log, " of nothing"), testing::IsEmpty());

    std::map<std::string, int> open;  // By the verb that opens, and the name.
    for (const std::string& call : lines_of(run.log)) {
      for (const auto& [begin, end] :
           {std::pair<std::string, std::string>{"push ", "pop "}, {"start ", "stop "}}) {
        if (starts_with(call, begin)) ++open[call];
        if (!starts_with(call, end)) continue;
        ASSERT_GE(--open[begin + call.substr(end.size())], 0) << call;
      }
    }
    EXPECT_FALSE(open.empty());
    if (stream.shape() == RandomStream::Shape::balanced && lines_with(run.log, "domain ").empty()) {
      EXPECT_EQ(lines_with(run.log, "push ").size(),
                stream.launches() + stream.calls(Kind::region));
    }
    // Only its own thread can pop a range, and that may have ended.
    if (stream.shape() == RandomStream::Shape::unbalanced) continue;
    EXPECT_THAT(open, testing::Each(testing::Pair(testing::_, 0)));
  }
}

}  // namespace
}  // namespace kp::test
