// Several copies of Kokkos in one process, which all load the same tools.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "formats/dat.hpp"
#include "support/kokkos_profile.hpp"
#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

class PlugIn {
 public:
  explicit PlugIn(const std::string& name)
      : library_(dlopen(test_tool("plug_in_" + name).c_str(), RTLD_NOW | RTLD_LOCAL)) {}

  void start() const { call("kp_plug_in_start"); }
  void work(const char* label) const { call("kp_plug_in_work", label); }
  void push(const char* label) const { call("kp_plug_in_push", label); }
  void print_fences(const char* text) const { call("kp_plug_in_print_fences", text); }
  void stop() const { call("kp_plug_in_stop"); }

 private:
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(dlsym(library_, function))(arguments...);
  }

  void* library_;
};

using Script = std::function<void(const PlugIn& a, const PlugIn& b)>;

Outcome run_plug_ins(const Sandbox& folder, const std::string& list, const Script& script) {
  return folder.fork({{"KOKKOS_TOOLS_LIBS", list}, {"KOKKOS_TOOLS_DEVICE_TIMING", "off"}},
                     [&] { script(PlugIn("a"), PlugIn("b")); });
}

void one_after_the_other(const PlugIn& a, const PlugIn& b) {
  a.start();
  a.work("first");
  a.stop();
  b.start();
  b.work("second");
  b.stop();
}

void overlapping(const PlugIn& a, const PlugIn& b) {
  a.start();
  b.start();
  a.work("first");
  a.stop();
  b.work("second");
  b.stop();
}

void one_inside_the_other(const PlugIn& a, const PlugIn& b) {
  a.start();
  b.start();
  b.work("first");
  b.stop();
  a.work("second");
  a.stop();
}

Calls slices_in(const std::string& trace) {
  Calls slices;
  for (const nlohmann::json& event : nlohmann::json::parse(trace)) {
    if (event.at("ph") == "X") ++slices[event.at("name")];
  }
  return slices;
}

TEST(SeveralRuntimes, EveryToolGetsEveryCall) {
  for (const Script script : {one_after_the_other, overlapping, one_inside_the_other}) {
    const Sandbox folder;
    const Outcome run =
        run_plug_ins(folder,
                     tools({"profile", "kernel_timer", "space_time_stack", "memory_events",
                            "chrome_tracing", "perfetto_connector", "kernel_logger"}) +
                         ';' + test_tool("foreign_probe_a"),
                     script);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.err, "");
    const Calls both{{"first", 1}, {"second", 1}};
    const Profile profile = profile_of_kokkos(folder.read(".kp.json"));
    EXPECT_EQ(calls_in(flatten(profile)), both);
    EXPECT_TRUE(profile.complete && profile.run.finalized);
    EXPECT_EQ(profile.timing, TimingMethod::fenced);
    EXPECT_EQ(calls_in(from_dat(folder.read(".dat"))), both);
    EXPECT_EQ(slices_in(folder.read("-0.json")), both);
    EXPECT_THAT(folder.read(".pftrace"), testing::AllOf(HasSubstr("first"), HasSubstr("second")));
    EXPECT_THAT(lines_with(folder.read(".mem_events"), "Allocate"), SizeIs(4));
    EXPECT_THAT(lines_of(folder.read(".memspace_usage")), SizeIs(2 + 4));
    EXPECT_EQ(calls_of(top_down_rows(run.out.substr(run.out.rfind("BEGIN KOKKOS")))),
              (Calls{{"first [for]", 1}, {"second [for]", 1}}));
    EXPECT_THAT(lines_with(run.out, "Executing parallel-for"), SizeIs(2));
    EXPECT_THAT(lines_with(run.out, "probe 7: begin parallel_for"), SizeIs(2));
    EXPECT_EQ(lines_with(run.out, "probe 7: init").size(),
              lines_with(run.out, "probe 7: finalize").size());
  }
}

TEST(SeveralRuntimes, AFenceReachesEachCopysBackEnds) {
  const Outcome run =
      run_plug_ins(Sandbox(), tool("profile"), [](const PlugIn& a, const PlugIn& b) {
        a.start();
        b.start();
        a.print_fences("fence of a");
        b.print_fences("fence of b");
        a.work("first");
      });
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("fence of a"), HasSubstr("fence of b")));
}

TEST(SeveralRuntimes, OneWhoseListStartsFurtherDownIsSaidToBeMissing) {
  const auto script = [](const PlugIn& a, const PlugIn& b) {
    a.start();
    setenv("KOKKOS_TOOLS_LIBS", tool("kernel_timer").c_str(), 1);
    b.start();
  };
  EXPECT_THAT(run_plug_ins(Sandbox(), tools({"hwm", "kernel_timer"}), script).err,
              HasSubstr("a second copy of Kokkos is not recorded"));
}

TEST(SeveralRuntimes, NoToolFailsWhenKokkosStartsAgain) {
  for (const std::string& library : built_tools()) {
    const Outcome run = run_plug_ins(Sandbox(), library, one_after_the_other);
    EXPECT_EQ(run.status, 0) << library;
    EXPECT_THAT(run.err, testing::Not(HasSubstr("failed"))) << library;
  }
}

TEST(SeveralRuntimes, RegionThatTheFirstLeftOpenEndsOnceAndHoldsNothingOfTheSecond) {
  const Sandbox folder;
  run_plug_ins(folder, tools({"profile", "chrome_tracing"}), [](const PlugIn& a, const PlugIn& b) {
    a.start();
    a.push("left open");
    a.stop();
    b.start();
    b.work("second");
    b.stop();
  });
  EXPECT_EQ(slices_in(folder.read("-0.json")), (Calls{{"left open", 1}, {"second", 1}}));
  const CallTree tree = profile_of_kokkos(folder.read(".kp.json")).tree;
  EXPECT_THAT(children_of(tree).at(0), SizeIs(2));
}

// Label: threads
TEST(SeveralRuntimes, SecondIsSavedIfItDies) {
  const Sandbox folder;
  const Outcome run = run_plug_ins(folder, tool("profile"), [](const PlugIn& a, const PlugIn& b) {
    a.start();
    a.work("first");
    a.stop();
    b.start();
    b.work("second");
    std::raise(SIGTERM);
  });
  EXPECT_EQ(run.status, 128 + SIGTERM);
  const Profile profile = profile_of_kokkos(folder.read(".kp.json"));
  EXPECT_EQ(calls_in(flatten(profile)), (Calls{{"first", 1}, {"second", 1}}));
  EXPECT_FALSE(profile.complete);
}

}  // namespace
}  // namespace kp::test
