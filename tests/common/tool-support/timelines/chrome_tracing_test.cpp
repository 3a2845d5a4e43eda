#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/tool-support/timelines/applications.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

TEST(ChromeTracing, KeepsUpstreamsLayoutWithNumbers) {
  const MockRun run(tool("chrome_tracing"), one_of_every_kind, as_rank(3));
  EXPECT_EQ(run.out + run.err, "");
  const std::string trace = run.folder.read("-3.json");
  EXPECT_THAT(lines_of(replaced(trace, R"(\d+\.\d{3})", "T")),
              AllOf(Contains(R"({"name": "axpy", "cat": "[for]", "ph": "X", "ts": T, "dur": T, )"
                             R"("pid": 3, "tid": 0})"),
                    Contains(",")));

  Lines events;
  for (const nlohmann::json& event : nlohmann::json::parse(trace)) {
    EXPECT_EQ(event.at("pid").dump(), "3");
    const std::string arguments = event.contains("args") ? ' ' + event.at("args").dump() : "";
    events.push_back(event.value("ph", "") + event.value("cat", "") + ' ' +
                     event.value("name", "") + arguments);
  }
  EXPECT_EQ(
      events,
      (Lines{R"(M process_name {"name":"rank 3"})", R"(M thread_name {"name":"thread 0"})",
             R"(C[memory] HIP memory {"bytes":5000000000})",
             R"(C[memory] Host memory {"bytes":24})", "X[for] axpy", "X[reduce] dot",
             "X[scan] offsets", "X[single] once", "X[copy] x SPACE D COPYFROM y SPACE H LENGTH 24 ",
             "X[copy] x SPACE D COPYFROM y SPACE H LENGTH 8 ", "X[fence] wait", "X[region] solve",
             R"(M thread_name {"name":"sections"})", "X[section] phase", "i[mark] converged",
             R"(C[memory] HIP memory {"bytes":0})"}));
}

TEST(ChromeTracing, RunWithoutEventsGivesValidJson) {
  const MockRun run(tool("chrome_tracing"), [](MockKokkos& /*kokkos*/) {});
  EXPECT_EQ(nlohmann::json::parse(run.folder.read("-0.json")).size(), 1U);
}

TEST(ChromeTracing, LeavesItsFileNameToTheJsonTimerInEitherOrder) {
  for (const std::string& list : {tools({"chrome_tracing", "kernel_timer_json"}),
                                  tools({"kernel_timer_json", "chrome_tracing"})}) {
    const MockRun run(list, one_kernel);
    EXPECT_THAT(run.folder.read("-0.json"), HasSubstr("kokkos-kernel-data"));
    EXPECT_THAT(run.folder.read("-0.trace.json"), HasSubstr(R"("name": "work", "cat": "[for]")"));
    EXPECT_THAT(lines_of(run.err), ElementsAre(EndsWith(run.folder.files(".trace.json").at(0))));
  }
}

}  // namespace
}  // namespace kp::test
