#pragma once

#include <dlfcn.h>

#include "common/sources/cuda/stand_in_cupti.hpp"
#include "support/kokkos_profile.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {

inline const StandInGpu& gpu() {
  static const auto* const stand_in = static_cast<const StandInGpu*>(
      dlsym(dlopen(test_tool("stand_in_cupti").c_str(), RTLD_NOW), "stand_in_gpu"));
  return *stand_in;
}

/// Queues `work` through that function of the driver, and has the GPU run it at once.
inline void run_on_gpu(GpuWork work, const char* function = "cuLaunchKernel") {
  work.launch = gpu().call(function);
  gpu().record(work);
}

/// A Kokkos kernel that is a single launch.
inline void launch(MockKokkos& kokkos, const std::string& label, const GpuWork& work) {
  kokkos.parallel_for(label, [&] { run_on_gpu(work); });
}

inline GpuWork lasting(std::uint64_t length_us, std::uint64_t begin_us = 0) {
  return {0, begin_us, length_us};
}

inline GpuWork named(const char* name, GpuWork work) {
  work.name = name;
  return work;
}

inline GpuWork of_type(GpuWork::Type type, GpuWork work) {
  work.type = type;
  return work;
}

/// A run on a CUDA back end, with the stand-in for CUPTI.
struct GpuRun : MockRun {
  GpuRun(const std::string& list, const Application& application, Environment environment = {},
         const MockOptions& options = MockOptions::gpu())
      : MockRun(list, application, with_stand_in(std::move(environment)), options) {}

  Profile profile() const { return profile_of_kokkos(folder.read(".kp.json")); }

  static Environment with_stand_in(Environment environment) {
    environment.emplace("KOKKOS_TOOLS_CUPTI_LIBRARY", test_tool("stand_in_cupti"));
    return environment;
  }
};

/// With the profile. The process has the driver before Kokkos starts, as a real one does.
inline Outcome run_with_driver(const Sandbox& folder, Environment environment,
                               const Application& application) {
  environment.emplace("KOKKOS_TOOLS_LIBS", tool("profile"));
  return folder.fork(GpuRun::with_stand_in(std::move(environment)), [&] {
    dlopen(test_tool("stand_in_driver").c_str(), RTLD_NOW);
    MockKokkos kokkos(MockOptions::gpu());
    kokkos.initialize();
    application(kokkos);
    kokkos.finalize();
  });
}

/// A tree's nodes by a path such as `step/axpy`.
inline std::map<std::string, CallNode> by_path(const CallTree& tree) {
  std::vector<std::string> paths(tree.size());
  std::map<std::string, CallNode> nodes;
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    paths[index] = (node.parent == 0 ? "" : paths[node.parent] + '/') + frame_name(node);
    nodes[paths[index]] = node;
  }
  return nodes;
}

}  // namespace kp::test
