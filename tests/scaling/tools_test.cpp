// Each dimension of a run is doubled twice, under every tool that was built.
#include <gtest/gtest.h>

#include "scaling/growth.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

struct Dimension {
  std::string name;  ///< A job of job.cpp.
  unsigned size;
};

std::ostream& operator<<(std::ostream& out, const Dimension& dimension) {
  return out << dimension.name;
}

class ScalingOfTools : public testing::TestWithParam<Dimension> {
 protected:
  ScalingOfTools() { settings_.write("patterns", ".*\n"); }

  /// Only an output whose layout demands it may grow faster than the job. docs/limits.md lists
  /// these.
  static Growth allowance_for(const std::string& library) {
    if (GetParam().name != "depth") return Growth::linear;
    // Each row is indented by its depth, and each allocation at the peak has its path.
    if (library == tool("space_time_stack")) return Growth::quadratic;
    // Each kernel comes with all regions around it, each indented by its depth.
    return library == tool("kernel_logger") ? Growth::cubic : Growth::linear;
  }

  ScaledRun run_under(const std::string& list, Growth allowed) const {
    const auto command = [](unsigned size) {
      return Lines{KP_SCALING_JOB, std::to_string(size), GetParam().name};
    };
    return {command,
            {{"KOKKOS_TOOLS_LIBS", list},
             {"KOKKOS_TOOLS_ROCTX_LIBRARY", test_tool("idle_roctx")},
             {"KOKKOS_TOOLS_CHECK_EXCUSE", ".*"},  // The job's addresses are made up.
             {"KOKKOS_TOOLS_DEVICE_TIMING", "off"},
             {"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "0"},
             {"KOKKOS_TOOLS_SAMPLER_PROB", "100"},
             {"KOKKOSP_KERNEL_FILTER", settings_.path("patterns")}},
            GetParam().size / (allowed == Growth::cubic ? 4 : 1),
            allowed};
  }

 private:
  Sandbox settings_;
};

// Valgrind takes a second to start, so tools share a run.
TEST_P(ScalingOfTools, Work) {
  std::map<Growth, std::string> lists;
  for (const std::string& library : built_tools()) {
    std::string& list = lists[allowance_for(library)];
    list += (list.empty() ? "" : ";") + library;
  }
  for (const auto& [allowed, list] : lists) {
    SCOPED_TRACE(list);
    expect_work_in_proportion(run_under(list, allowed));
  }
}

TEST_P(ScalingOfTools, Memory) {
  for (const std::string& library : built_tools()) {
    SCOPED_TRACE(library);
    expect_memory_in_proportion(run_under(library, allowance_for(library)));
  }
}

// The larger jobs stay under Valgrind's limit of 500 threads, and kp's of 1,024 regions deep.
INSTANTIATE_TEST_SUITE_P(, ScalingOfTools,
                         testing::Values(Dimension{"labels", 128}, Dimension{"paths", 128},
                                         Dimension{"nested_labels", 128}, Dimension{"threads", 96},
                                         Dimension{"handed_over_regions", 128},
                                         Dimension{"sections", 256}, Dimension{"views", 128},
                                         Dimension{"depth", 128}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace kp::test
