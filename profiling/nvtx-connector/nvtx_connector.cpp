#include <nvtx3/nvToolsExt.h>

#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/nvtx_thread.hpp"
#include "tool-support/connectors/range_connector.hpp"

namespace kp {
namespace {

/// NVTX is header-only. Its calls go to the library that a profiler injects, if there is one.
class NvtxConnector : public RangeConnector {
 public:
  NvtxConnector() : RangeConnector("NVTX Analyzer Connector", "NVTX Connector") {}

 private:
  void tell_start() override {
    name_main_thread_for_nvtx();
    RangeConnector::tell_start();
  }

  void push(const char* name) override { nvtxRangePushA(name); }
  void pop(const char* /*name*/) override { nvtxRangePop(); }
  std::uint64_t start_range(const char* name) override { return nvtxRangeStartA(name); }
  void stop_range(std::uint64_t range) override { nvtxRangeEnd(range); }
  void put_mark(const char* name) override { nvtxMarkA(name); }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::NvtxConnector, "nvtx-connector",
                       "Shows kernels, regions, sections, fences and marks in NVIDIA's profilers.");
