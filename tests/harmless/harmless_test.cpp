// With any tool, a program ends with the same status, prints the same, and leaves the same files of
// its own as without one.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "base/text/strings.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

/// What a program can object to. The manual names these, and the passive setting is for them.
enum class Minds : std::uint8_t { nothing, a_thread, a_handler };

struct AwkwardProgram {
  const char* name;
  int status = 0;
  Minds minds = Minds::nothing;
  bool needs_plain_process = false;  ///< A sanitizer or an emulator would disturb it too.
};

std::string behaviour_of(const AwkwardProgram& program, const std::string& list, bool is_passive) {
  const Sandbox folder;
  folder.write("patterns", ".*");
  const Outcome run = folder.run({test_program("kp_awkward_app"), program.name},
                                 {{"KOKKOS_TOOLS_LIBS", list},
                                  {"KOKKOS_TOOLS_PASSIVE", is_passive ? "on" : "off"},
                                  {"KOKKOSP_KERNEL_FILTER", folder.path("patterns")}});
  std::string behaviour = "status " + std::to_string(run.status) + '\n';
  for (const std::string& line : lines_with(run.out, "app: ")) behaviour += line + '\n';
  for (const std::string& file : folder.files()) {
    if (starts_with(file, "app-")) behaviour += file + ": " + read_file(folder.path(file));
  }
  return behaviour;
}

bool disturbs(const std::string& library, Minds minds) {
  const auto is_any_of = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return library == tool(name); });
  };
  const bool has_thread = is_any_of(
      {"profile", "memory_events", "memory_usage", "chrome_tracing", "perfetto_connector"});
  const bool has_handler = has_thread || is_any_of({"kernel_timer", "kernel_timer_json"});
  return (minds == Minds::a_thread && has_thread) || (minds == Minds::a_handler && has_handler);
}

class Harmless : public testing::TestWithParam<AwkwardProgram> {};

TEST_P(Harmless, WithEachToolAndWithAllWhenPassive) {
  const AwkwardProgram& program = GetParam();
  if (program.needs_plain_process && (has_sanitizer() || is_emulated()))
    GTEST_SKIP() << "It needs glibc's heap and a process with nothing else in it";
  const std::string alone = behaviour_of(program, "", false);
  ASSERT_THAT(alone, testing::StartsWith("status " + std::to_string(program.status) + '\n'));
  std::string all;
  for (const std::string& library : built_tools()) {
    EXPECT_EQ(behaviour_of(program, library, disturbs(library, program.minds)), alone) << library;
    all += library + ';';
  }
  EXPECT_EQ(behaviour_of(program, all, true), alone);
}

INSTANTIATE_TEST_SUITE_P(
    Program, Harmless,
    testing::Values(AwkwardProgram{"ordinary"}, AwkwardProgram{"closes_all_descriptors"},
                    AwkwardProgram{"counts_on_descriptor_numbers"},
                    AwkwardProgram{"runs_without_stdout"}, AwkwardProgram{"runs_without_stderr"},
                    AwkwardProgram{"loses_its_reader"}, AwkwardProgram{"cancels_a_thread"},
                    AwkwardProgram{"exits_in_a_handler", 7, Minds::nothing, true},
                    AwkwardProgram{"checkpoints_in_a_handler", 3, Minds::a_thread, true},
                    AwkwardProgram{"handles_on_a_small_stack", 0, Minds::nothing, true},
                    AwkwardProgram{"handles_only_if_nobody_does", 0, Minds::a_handler},
                    AwkwardProgram{"is_interrupted_in_a_read"},
                    AwkwardProgram{"waits_for_any_child"},
                    AwkwardProgram{"traps_floating_point_errors"},
                    AwkwardProgram{"traps_them_and_does_nothing"},
                    AwkwardProgram{"formats_its_own_way"},
                    AwkwardProgram{"has_little_address_space", 0, Minds::nothing, true},
                    AwkwardProgram{"loses_its_folder"},
                    AwkwardProgram{"ends_its_main_thread", 0, Minds::nothing, true},
                    AwkwardProgram{"aborts", 128 + SIGABRT},
                    AwkwardProgram{"crashes", 128 + SIGSEGV, Minds::nothing, true},
                    AwkwardProgram{"is_terminated", 128 + SIGTERM, Minds::nothing, true}),
    [](const auto& test) { return test.param.name; });

TEST(HarmlessUnderValgrind, CrashIsStillTheProgramsOwn) {
  if (has_sanitizer() || is_emulated()) GTEST_SKIP() << "Valgrind needs a plain process";
  const Sandbox folder;
  const Outcome run =
      folder.run({"valgrind", "--tool=none", test_program("kp_awkward_app"), "crashes"},
                 {{"KOKKOS_TOOLS_LIBS", tool("profile")}});
  EXPECT_EQ(run.status, 128 + SIGSEGV) << run.err;
  EXPECT_THAT(run.err, testing::Not(testing::HasSubstr("VALGRIND INTERNAL ERROR")));
  EXPECT_THAT(folder.files(".kp.json"), testing::SizeIs(1));
}

#ifdef KP_HAS_STATIC_APP
TEST(HarmlessInAStaticProgram, EachToolSaysOnceThatItCannotRun) {
  for (const std::string& library : built_tools()) {
    const Outcome run =
        Sandbox().run({build_path("tests/bin/kp_static_app")}, {{"KOKKOS_TOOLS_LIBS", library}});
    EXPECT_EQ(run.status, 0) << library;
    EXPECT_EQ(run.out, "app: done\n");
    EXPECT_THAT(lines_of(run.err), testing::ElementsAre(testing::HasSubstr("linked with -static")));
  }
}
#endif

TEST(ProcessPeak, IsNotThatOfWhatRanBeforeExec) {
  const Sandbox folder;
  const Outcome run = folder.fork({{"KOKKOS_TOOLS_LIBS", tool("hwm")}}, [] {
    [[maybe_unused]] const std::string driver(std::size_t{400} << 20U, 'x');
    const std::string app = test_program("kp_awkward_app");
    execl(app.c_str(), app.c_str(), "ordinary", nullptr);
  });
  EXPECT_LT(std::stol(words_of(lines_with(run.out, "memory consumption").at(0)).at(6)), 300'000);
}

}  // namespace
}  // namespace kp::test
