// What a kernel's begin and end cost in each tool, beside the floor.
// Usage: kp_overhead [PEER_LIBRARY]...
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

constexpr std::size_t label_count = 60;
constexpr std::size_t passes_per_sample = 200;
constexpr std::size_t samples = 101;

/// Of 60 characters each, and named as real applications name theirs.
std::vector<std::string> make_labels() {
  std::vector<std::string> labels(label_count);
  for (std::size_t index = 0; index < label_count; ++index) {
    labels[index] =
        "Application::Solver::MultigridCycle::apply_smoother_level" + std::to_string(100 + index);
  }
  return labels;
}

double sample_ns(const abi::Callbacks& tool, const std::vector<std::string>& labels) {
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t pass = 0; pass < passes_per_sample; ++pass) {
    for (const std::string& label : labels) {
      std::uint64_t id = 0;
      tool.begin_parallel_for(label.c_str(), serial_device, &id);
      tool.end_parallel_for(id);
    }
  }
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / (passes_per_sample * label_count);
}

/// In a process of its own.
double median_ns(const std::string& list) {
  const MockRun run(list, [](MockKokkos& kokkos) {
    const std::vector<std::string> labels = make_labels();
    std::vector<double> times(samples);
    for (double& time : times) time = sample_ns(kokkos.tool, labels);
    std::sort(times.begin(), times.end());
    std::ofstream("median") << times[samples / 2];
  });
  if (run.status != 0) throw std::runtime_error(list + " failed: " + run.err);
  return std::stod(run.folder.read("median"));
}

void compare(const std::vector<std::string>& peers) {
  const double floor = median_ns(test_tool("floor"));
  const auto show = [&](double ns, const std::string& name) {
    std::printf("%8.1f ns %6.2f x floor  %s\n", ns, ns / floor, name.c_str());
  };
  show(floor, "floor");
  for (const char* name : {"kernel_timer", "space_time_stack", "profile"})
    show(median_ns(tool(name)), name);
  show(median_ns(tools({"kernel_timer", "space_time_stack", "profile"})), "all three");
  for (const std::string& peer : peers) show(median_ns(std::filesystem::absolute(peer)), peer);
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    kp::test::compare({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
