#pragma once

#include <thread>

#include "support/every_event.hpp"
#include "support/text.hpp"

namespace kp::test {

/// Points every vendor's interface at the stand-in.
inline Environment with_stand_in(Environment environment = {}) {
  for (const char* variable : {"NVTX_INJECTION64_PATH", "INTEL_LIBITTNOTIFY64",
                               "KOKKOS_TOOLS_ROCTX_LIBRARY", "KOKKOS_TOOLS_CUDA_LIBRARY"}) {
    environment.emplace(variable, test_tool("vendor_stand_in"));
  }
  environment.emplace("INTEL_ITTNOTIFY_GROUPS", "all");
  return environment;
}

/// A run of the connector `name`, and the calls that reached the stand-in.
struct VendorRun : MockRun {
  VendorRun(const std::string& name, const Application& application,
            const Environment& environment = {}, const MockOptions& options = {})
      : MockRun(tool(name + "_connector"), application, with_stand_in(environment), options),
        log(folder.files(".log").empty() ? "" : folder.read(".log")) {}

  /// Without marks and names.
  Lines ranges() const {
    Lines calls;
    for (const std::string& line : lines_of(log)) {
      const std::string verb = words_of(line).front();
      if (verb != "mark" && verb != "this" && verb != "domain") calls.push_back(line);
    }
    return calls;
  }

  std::string log;
};

inline std::string banners(const std::string& first, const std::string& last) {
  const std::string rule = "-----------------------------------------------------------\n";
  return rule + "KokkosP: " + first + " (sequence is 0, version: 20240906)\n" + rule + rule +
         "KokkosP: Finalization of " + last + ". Complete.\n" + rule;
}

inline void on_another_thread(const std::function<void()>& work) { std::thread(work).join(); }

inline void kernel_in_region(MockKokkos& kokkos) {
  kokkos.region("outer", [&] { kokkos.parallel_for("work"); });
}

}  // namespace kp::test
