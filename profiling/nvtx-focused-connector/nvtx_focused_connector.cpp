#include <nvtx3/nvToolsExt.h>

#include <stdexcept>

#include "base/vendor_library.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/domain_connector.hpp"
#include "tool-support/connectors/nvtx_thread.hpp"

namespace kp {
namespace {

class NvtxFocusedConnector : public DomainConnector {
 public:
  NvtxFocusedConnector()
      : DomainConnector("NVTX Analyzer Focused Connector", "NVTX Analyzer Focused Connector") {
    try {
      open_cuda();
    } catch (const std::runtime_error& error) {
      warn(std::string("nvtx-focused-connector makes ranges, but cannot start the profiler: ") +
           error.what());
    }
  }

 private:
  /// Starts or stops the profiler. The runtime's and the driver's both return 0 on success.
  using ProfilerCall = int();

  /// The driver's calls fail on a thread that has no context yet, so the runtime's are preferred.
  /// If the application has linked the runtime statically, only the driver's can be found.
  void open_cuda() {
    const VendorLibrary cuda("CUDA", setting::cuda_library,
                             {VendorLibrary::in_process, "libcuda.so.1"},
                             {"cudaProfilerStart", "cuProfilerStart"});
    const bool is_runtime = cuda.has("cudaProfilerStart");
    stop_ = cuda.function<ProfilerCall>(is_runtime ? "cudaProfilerStop" : "cuProfilerStop");
    start_ = cuda.function<ProfilerCall>(is_runtime ? "cudaProfilerStart" : "cuProfilerStart");
  }

  void tell_start() override {
    name_main_thread_for_nvtx();
    nvtxMarkA("Kokkos::Initialization Complete");
  }

  void focus() override {
    if (start_ == nullptr) return;
    if (const int error = start_()) {
      warn("nvtx-focused-connector could not start the profiler for a kernel: CUDA error " +
           std::to_string(error));
    }
  }

  void unfocus() override {
    if (start_ != nullptr) stop_();
  }

  void* create_domain(const char* name) override { return nvtxDomainCreateA(name); }

  std::uint64_t enter(const Domain& domain) override {
    nvtxEventAttributes_t range{};
    range.version = NVTX_VERSION;
    range.size = sizeof range;
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = "my range";  // Upstream's name, by which users select it.
    return nvtxDomainRangeStartEx(static_cast<nvtxDomainHandle_t>(domain.handle), &range);
  }

  void leave(const Domain& domain, std::uint64_t range) override {
    nvtxDomainRangeEnd(static_cast<nvtxDomainHandle_t>(domain.handle), range);
  }

  ProfilerCall* start_ = nullptr;
  ProfilerCall* stop_ = nullptr;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::NvtxFocusedConnector, "nvtx-focused-connector",
    "Runs NVIDIA's profiler only during kernels, each in an NVTX domain of its own.");
