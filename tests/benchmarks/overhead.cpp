// What a kernel's begin and end cost in each tool, beside the floor.
// Usage: kp_overhead [PEER_LIBRARY]...
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>

#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

constexpr std::size_t label_count = 60;
constexpr std::size_t passes_per_sample = 200;
constexpr std::size_t samples = 21;
constexpr std::size_t rounds = 25;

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

struct Subject {
  std::string name;
  std::string list;
  double ns = std::numeric_limits<double>::infinity();
};

void compare(const std::vector<std::string>& peers) {
  std::vector<Subject> subjects{{"floor", test_tool("floor")}};
  const std::vector<std::string> reporters{"kernel_timer", "space_time_stack", "profile"};
  for (const std::string& name : reporters) subjects.push_back({name, tool(name)});
  subjects.push_back({"all three", tools(reporters)});
  for (const std::string& peer : peers) subjects.push_back({peer, std::filesystem::absolute(peer)});

  // Taking turns gives each a share of the spells in which a shared machine is quiet.
  for (std::size_t round = 0; round < rounds; ++round) {
    for (Subject& subject : subjects) subject.ns = std::min(subject.ns, median_ns(subject.list));
  }
  for (const Subject& subject : subjects) {
    std::printf("%8.1f ns %6.2f x floor  %s\n", subject.ns, subject.ns / subjects.front().ns,
                subject.name.c_str());
  }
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
