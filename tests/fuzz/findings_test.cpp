// The right values for what fuzzing has found. The inputs alone show only that nothing breaks.
#include <gmock/gmock.h>

#include "autotuner/tuning_cache.hpp"
#include "cli/analysis/summary_builder.hpp"
#include "cli/reports/reports.hpp"
#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/profile_json.hpp"
#include "kernel-filter/patterns.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

std::string kept_path(const std::string& name) { return source_path("tests/fuzz/inputs/" + name); }

TEST(FuzzFindings, FoldedCountCanPass64Bits) {
  SummaryBuilder builder;
  builder.add(from_dat(read_file(kept_path("dat/nanoseconds-over-64-bits.dat"))), "file");
  EXPECT_EQ(to_folded(std::move(builder).finish()),
            "(outside kernels and regions) 10000000000000000000000\n");
}

TEST(FuzzFindings, NumberThatDoesNotFitIsRefused) {
  EXPECT_THAT(
      [] { from_tuning_json(read_file(kept_path("tuning-cache/threads-over-63-bits.json"))); },
      testing::ThrowsMessage<FormatError>("\"threads\" is too large"));
  EXPECT_THAT([] { from_profile_json(read_file(kept_path("profile/pid-over-63-bits.kp.json"))); },
              testing::ThrowsMessage<FormatError>("\"pid\" is not a count"));
}

TEST(FuzzFindings, EndlessBacktrackingIsGivenUpAndOrdinaryIsNot) {
  EXPECT_FALSE(
      Patterns(kept_path("patterns/endless-backtracking.txt")).match("a label with no twin"));
  const Patterns ordinary(kept_path("patterns/sample.txt"));
  const std::string word(1000, 'z');
  EXPECT_TRUE(ordinary.match(word + '_' + word));
  EXPECT_FALSE(ordinary.match(word + "_y" + word));
}

}  // namespace
}  // namespace kp::test
