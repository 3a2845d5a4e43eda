#include <gmock/gmock.h>

#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/timer_json.hpp"
#include "formats/timer_text.hpp"
#include "space-time-stack/stack_report.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::HasSubstr;

TEST(Dat, UpstreamsFileIsWrittenBackByteForByte) {
  const std::string bytes = upstream_sample("timer/node0-1037.dat");
  EXPECT_EQ(to_dat(from_dat(bytes)), bytes);
}

TEST(Dat, EveryCutInsideARecordIsRefused) {
  const std::string bytes = upstream_sample("timer/node0-1001.dat");
  std::size_t accepted = 0;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    try {
      EXPECT_EQ(from_dat(bytes.substr(0, size)).rows.size(), accepted);
      ++accepted;
    } catch (const FormatError& error) {
      EXPECT_THAT(error.what(), HasSubstr("cut short"));
    }
  }
  EXPECT_EQ(accepted, 13U);  // The format cannot tell a cut between two records.
}

TEST(Dat, NewerTypesAndFieldsAreTolerated) {
  std::string bytes = to_dat({1, {{Kind::single, "one", {1, 0.5}}}});
  EXPECT_EQ(bytes.substr(bytes.size() - 4), std::string("\4\0\0\0", 4));
  bytes[bytes.size() - 4] = 9;
  bytes[8] = static_cast<char>(bytes[8] + 2);
  bytes += "++" + to_dat({1, {{Kind::region, "two", {1, 0.5}}}}).substr(8);
  const KernelTable table = from_dat(bytes);
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_EQ(table.rows[0].kind, Kind::parallel_for);
  EXPECT_EQ(table.rows[1].label, "two");
}

TEST(TimerText, EndOfRunLayout) {
  const std::string reader = upstream_sample("timer/node0-1001.reader.txt");
  const std::string rule(73, '-');
  const std::string expected = '\n' + replaced(replaced(reader, "REGION", "Region"),
                                               "14\n\n" + rule + '\n', "14\n" + rule + "\n\n");
  EXPECT_EQ(to_timer_text(for_display(from_dat(upstream_sample("timer/node0-1001.dat"))),
                          TimerLayout::end_of_run),
            expected);
}

TEST(TimerText, RowWithNoCallsInARunOfNoTimeHasPlainNumbers) {
  EXPECT_THAT(to_timer_text({0, {{Kind::single, "idle", {}}}}, TimerLayout::reader),
              HasSubstr("- idle\n (Single)   0.000000 0 0.000000 0.000000 0.000000\n"));
}

TEST(TimerJson, OlderMemberHasUpstreamsLayoutWithRegionsCorrected) {
  const std::string sample = upstream_sample("timer/node0-1002.json");
  KernelTable table = from_timer_json(sample);
  const auto without_last_digits = [](const std::string& text) {
    return replaced(text, R"(("time-per-call" +: +0\.\d{4})\d+)", "$1");
  };
  std::string expected = sample.substr(2);
  expected = replaced(expected, R"(PARALLEL-SCAN(?=[\s\S]*"kernel-perf-info"))", "REGION");
  expected = replaced(replaced(expected, " 0\\.189", " 0.080"), "-0\\.106", " 0.003");
  expected = replaced(expected, "227\\.39", " 96.08");
  EXPECT_THAT(without_last_digits(to_timer_json(table)), HasSubstr(without_last_digits(expected)));
}

TEST(StackText, IndentShowsWhichAncestorsAreLastCountingHiddenOnes) {
  Profile profile;
  profile.seconds = 10;
  profile.process_peak_kb = 77;
  profile.tree = {{},
                  {0, Kind::region, "a", {1, 8}},
                  {1, Kind::region, "b", {2, 6}},
                  {2, Kind::parallel_scan, "c", {3, 6}},
                  {0, Kind::parallel_for, "hidden", {1, 0.5}}};
  profile.memory_families = {{"HBW", 2048, {{"x", 2047, 1, 2}, {"tiny", 1, 2, 0}}}};
  const std::string text = to_stack_text(TimeTrees::of_process(profile, 10), 10);
  EXPECT_THAT(text, HasSubstr("=\n"
                              "|-> 8.00e+00 sec 80.0% 75.0% 0.0% 25.0% 3.75e-01 1 a [region]\n"
                              "|   |-> 6.00e+00 sec 60.0% 100.0% 0.0% 0.0% 5.00e-01 2 b [region]\n"
                              "|       |-> 6.00e+00 sec 60.0% 100.0% 0.0% ------ 3 c [scan]\n\n"));
  EXPECT_THAT(text,
              HasSubstr("=\n"
                        "|-> 6.00e+00 sec 60.0% 100.0% 0.0% ------ 3 c [scan]\n"
                        "|   |-> 6.00e+00 sec 60.0% 100.0% 0.0% 0.0% 0.00e+00 3 b [region]\n"
                        "|       |-> 6.00e+00 sec 60.0% 100.0% 0.0% 0.0% 0.00e+00 3 a [region]\n"
                        "|-> 2.00e+00 sec 20.0% 0.0% 0.0% 0.0% 0.00e+00 1 a [region]\n\n"));
  EXPECT_THAT(text, testing::EndsWith("KOKKOS HBW SPACE:\n===================\n"
                                      "MAX MEMORY ALLOCATED: 2.0 kB\n"
                                      "ALLOCATIONS AT TIME OF HIGH WATER MARK:\n  100.0% a/b/x\n\n"
                                      "Host process high water mark memory consumption: 77 kB\n\n"
                                      "END KOKKOS PROFILING REPORT.\n"));
}

}  // namespace
}  // namespace kp::test
