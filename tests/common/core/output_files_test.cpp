// Where output goes when the application, or another process, changes things in mid-run.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/mock_kokkos.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

std::string tools_with_files() {
  return tools({"profile", "kernel_timer", "memory_events", "chrome_tracing"});
}

void work_with_a_view(const MockKokkos& kokkos, const std::string& label) {
  kokkos.allocate(label, 0x1000, 1U << 20U);
  kokkos.parallel_for(label);
  kokkos.free(label, 0x1000, 1U << 20U);
}

std::string name_with_pid(long long pid) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data() + ('-' + std::to_string(pid));
}

TEST(OutputFiles, ThoseOfAnotherProcessWithTheSamePidStay) {
  const Lines endings{".kp.json", ".dat", ".mem_events", "-Host.memspace_usage", "-0.json"};
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", tools_with_files()}}, [&] {
    for (const std::string& ending : endings)
      std::ofstream(name_with_pid(getpid()) + ending) << "other";
    std::ofstream("pid") << getpid();
    MockKokkos kokkos;
    kokkos.initialize();
    work_with_a_view(kokkos, "work");
    kokkos.finalize();
  });
  EXPECT_EQ(run.err, "");
  const long long pid = std::stoll(folder.read("pid"));
  EXPECT_THAT(folder.files(), SizeIs(2 * endings.size() + 1));
  for (const std::string& ending : endings) {
    EXPECT_EQ(read_file(folder.path(name_with_pid(pid) + ending)), "other");
    EXPECT_THAT(read_file(folder.path(name_with_pid(pid + 10'000'000) + ending)), Not(IsEmpty()));
  }
  EXPECT_THAT(run.out, HasSubstr(name_with_pid(pid + 10'000'000) + ".dat \n"));
}

TEST(OutputFiles, NameIsNotTakenWhileAnotherProcessWritesItOrHasItsTwin) {
  for (const bool is_being_written : {true, false}) {
    const MockRun run(tool("kernel_timer"), [&](MockKokkos& kokkos) {
      const std::string name = name_with_pid(getpid());
      std::ofstream(is_being_written ? name + ".dat." + name + ".tmp" : name + ".kp.json") << "x";
      std::ofstream("expected") << name_with_pid(getpid() + 10'000'000) << ".dat";
      kokkos.parallel_for("work");
    });
    EXPECT_THAT(run.folder.files(".dat"), testing::ElementsAre(run.folder.read("expected")));
    EXPECT_THAT(run.folder.files(), SizeIs(3));
  }
}

TEST(OutputFiles, RelativeFolderIsThatOfTheStart) {
  const MockRun run(tools_with_files(),
                    [](MockKokkos& kokkos) {
                      work_with_a_view(kokkos, "work");
                      std::filesystem::create_directory("later");
                      std::filesystem::current_path("later");
                    },
                    {{"KOKKOS_TOOLS_OUTPUT_DIR", "out"}});
  EXPECT_THAT(run.folder.files(), testing::AllOf(SizeIs(5), Each(StartsWith("out/"))));
}

TEST(OutputFiles, LogsAndTracesGoOnAfterTheApplicationHasClosedTheirDescriptors) {
  const MockRun run(tools({"memory_events", "chrome_tracing"}), [](MockKokkos& kokkos) {
    work_with_a_view(kokkos, "before");
    constexpr int all = 100;
    for (int descriptor = 3; descriptor < all; ++descriptor) close(descriptor);
    FILE* own = std::fopen("own", "w");
    for (int descriptor = 3; descriptor < all; ++descriptor) dup2(fileno(own), descriptor);
    work_with_a_view(kokkos, "after");
    kokkos.finalize();
    for (int descriptor = 3; descriptor < all; ++descriptor) {
      if (close(descriptor) != 0) _exit(1);
    }
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.folder.read("own"), "");
  EXPECT_THAT(lines_with(run.folder.read(".mem_events"), "Allocate"), SizeIs(4));
  EXPECT_TRUE(nlohmann::json::accept(run.folder.read("-0.json")));
  EXPECT_THAT(lines_with(run.folder.read("-0.json"), R"("ph": "X")"), SizeIs(2));
}

TEST(LateSettings, ThoseThatUpstreamReadsAtTheEndCanBeMadeAfterTheStart) {
  const auto setting = [](const char* name, const char* value) {
    return [=](MockKokkos& kokkos) {
      kokkos.parallel_for("work");
      setenv(name, value, 1);
    };
  };
  const MockRun json(tool("kernel_timer"), setting("KOKKOS_TOOLS_TIMER_JSON", "1"));
  EXPECT_THAT(json.folder.files(), testing::ElementsAre(testing::EndsWith(".json")));
  const MockRun binary(tool("kernel_timer"), setting("KOKKOS_TOOLS_TIMER_BINARY", "1"));
  EXPECT_THAT(binary.out, Not(HasSubstr("Summary")));
  const MockRun comma(tool("kernel_timer"), setting("KOKKOSP_OUTPUT_DELIM", ","));
  EXPECT_THAT(comma.out, HasSubstr(",1,"));
  const MockRun stack(tool("space_time_stack"), setting("KOKKOS_PROFILE_EXPORT_JSON", "1"));
  EXPECT_THAT(stack.folder.files(), testing::ElementsAre("noname.json"));
}

/// What `std::cout` took between the start and the end of Kokkos is in the file `captured`.
Outcome run_capturing_cout(const Sandbox& folder, const Environment& environment) {
  return folder.fork(environment, [] {
    std::ostringstream captured;
    std::streambuf* console = std::cout.rdbuf(captured.rdbuf());
    MockKokkos kokkos;
    kokkos.initialize();
    kokkos.parallel_for("work");
    kokkos.finalize();
    std::cout.rdbuf(console);
    std::ofstream("captured") << captured.str();
  });
}

TEST(Cout, TakesTheStacksReportAndTheSamplersLinesButNotTheTimersTable) {
  const Sandbox folder;
  const Outcome run = run_capturing_cout(
      folder, {{"KOKKOS_TOOLS_LIBS", tools({"kokkos_sampler", "space_time_stack", "kernel_timer"})},
               {"KOKKOS_TOOLS_SAMPLER_SKIP", "0"},
               {"KOKKOS_TOOLS_SAMPLER_VERBOSE", "1"}});
  const std::string captured = folder.read("captured");
  EXPECT_THAT(lines_with(captured, "KokkosP: sample 1 "), SizeIs(4));
  EXPECT_THAT(captured, HasSubstr("END KOKKOS PROFILING REPORT"));
  EXPECT_THAT(captured, Not(HasSubstr("Summary")));
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("Summary"), Not(HasSubstr("KOKKOS PROFILING"))));
}

TEST(Cout, ReportComesAfterWhatAnUnsynchronizedOneHolds) {
  const MockRun run(tool("space_time_stack"), [](MockKokkos& /*kokkos*/) {
    std::ios::sync_with_stdio(false);
    std::cout << "first\n";
  });
  EXPECT_THAT(run.out, StartsWith("first\n\nBEGIN KOKKOS PROFILING REPORT"));
}

TEST(Cout, IsLeftAloneAtExitWhenItsBufferMayBeGone) {
  const MockRun run(tool("space_time_stack"), [](MockKokkos& /*kokkos*/) {
    static std::ofstream log("log");
    std::cout.rdbuf(log.rdbuf());
    std::atexit([] { std::cout.setstate(std::ios::badbit); });
    std::exit(0);
  });
  EXPECT_THAT(run.out, HasSubstr("END KOKKOS PROFILING REPORT"));
}

}  // namespace
}  // namespace kp::test
