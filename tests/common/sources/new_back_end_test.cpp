// A GPU of another vendor, for which a module is put beside an unchanged core.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "kokkos/back_ends.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class NewBackEnd : public testing::Test {
 protected:
  NewBackEnd() {
    std::filesystem::create_directory(installation_.path("kp"));
    std::filesystem::copy_file(tool("core"), installation_.path("libkp_core.so"));
    std::filesystem::copy_file(test_tool("fake_gpu"), installation_.path("kp/hip.so"));
  }

  /// Starts Kokkos `starts` times, each for one kernel that takes 1,000 s by the GPU's account.
  Outcome run(const char* back_end, Environment environment = {}, int starts = 1) const {
    environment["KOKKOS_TOOLS_LIBS"] = tools({"profile", "chrome_tracing"});
    return folder_.fork(environment, [&] {
      dlopen(installation_.path("libkp_core.so").c_str(), RTLD_NOW);
      const auto run_kernel = reinterpret_cast<void (*)(std::uint64_t)>(
          dlsym(dlopen(installation_.path("kp/hip.so").c_str(), RTLD_NOW), "fake_gpu_run_kernel"));
      MockKokkos kokkos({{any_device_of(back_end_named(back_end)) + 1, serial_device}, back_end});
      for (int start = 0; start < starts; ++start) {
        kokkos.initialize();
        kokkos.parallel_for("axpy", [&] {
          if (start == 0) run_kernel(1'000'000'000'000);
        });
        kokkos.finalize();
      }
    });
  }

  nlohmann::json profile() const { return nlohmann::json::parse(folder_.read(".kp.json")); }

  const Sandbox installation_;
  const Sandbox folder_;
};

TEST_F(NewBackEnd, ItsTimesReachTheProfileAndTheTrace) {
  const Outcome outcome = run("HIP");
  ASSERT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(profile().at("timing"), "device");
  const nlohmann::json kernel = profile().at("tree").at(0);
  EXPECT_EQ(kernel.at("name"), "axpy");
  EXPECT_EQ(kernel.at("seconds"), 1000);

  std::map<std::string, double> microseconds;
  for (const auto& event : nlohmann::json::parse(folder_.read("-0.json"))) {
    if (event.at("name") == "axpy") microseconds[event.at("cat")] = event.at("dur");
  }
  EXPECT_EQ(microseconds.at("[for]"), 1e9);
  EXPECT_LT(microseconds.at("[launch]"), 1e8);
  EXPECT_THAT(folder_.read("-0.json"), HasSubstr("GPU 1, stream 7"));
}

TEST_F(NewBackEnd, IfItsModuleRefusesTheMessageNamesNoOtherVendor) {
  EXPECT_EQ(run("HIP", {{"FAKE_GPU_REFUSES", "no driver"}}).err,
            "kp: the GPU cannot time its kernels (no driver), so they are timed between fences\n");
  EXPECT_EQ(profile().at("timing"), "fenced");
}

TEST_F(NewBackEnd, ItsModuleServesNoOtherBackEnd) {
  for (const char* back_end : {"SYCL", "HPX", "NotYetInvented"}) {
    EXPECT_EQ(run(back_end).err,
              "kp: the GPU cannot time its kernels (kp can do that only for CUDA), so they are "
              "timed between fences\n");
  }
}

TEST_F(NewBackEnd, TheProfileSaysThatTheGpusTimesEndWhereKokkosStartsAgain) {
  EXPECT_EQ(
      run("HIP", {}, 3).err,
      "kp: Kokkos has started again, and from here on GPU kernels are timed between fences\n");
  EXPECT_EQ(profile().at("timing"), "fenced");  // Or reports would show the GPU as idle since.
  ASSERT_EQ(profile().at("repairs").size(), 1U);
  EXPECT_THAT(profile().at("repairs").at(0).at("message").get<std::string>(),
              AllOf(HasSubstr("between fences"), HasSubstr("missing from the GPU's busy time")));
}

TEST_F(NewBackEnd, WithoutFencesASecondKokkosIsSaidToHaveLaunchTimes) {
  EXPECT_THAT(run("HIP", {{"KOKKOS_TOOLS_GLOBALFENCES", "off"}}, 2).err, HasSubstr("launch times"));
  EXPECT_EQ(profile().at("timing"), "launch");
}

}  // namespace
}  // namespace kp::test
