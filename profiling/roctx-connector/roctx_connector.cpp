#include <cstdlib>

#include "base/vendor_library.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/range_connector.hpp"

namespace kp {
namespace {

/// ROCm's folder is often not on the loader's path, so it is tried too. Newer libraries come first.
std::vector<std::string> roctx_candidates() {
  const char* root = std::getenv("ROCM_PATH");
  const std::string folder = std::string(root != nullptr ? root : "/opt/rocm") + "/lib/";
  std::vector<std::string> files;
  for (const char* name : {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0",
                           "librocprofiler-sdk-roctx.so", "libroctx64.so.4", "libroctx64.so"}) {
    files.insert(files.end(), {name, folder + name});
  }
  return files;
}

class RoctxConnector : public RangeConnector {
 public:
  RoctxConnector() : RangeConnector("ROC Tracer Connector", "ROC Tracer Connector") {}

 private:
  void push(const char* name) override { push_(name); }
  void pop(const char* /*name*/) override { pop_(); }
  std::uint64_t start_range(const char* name) override { return start_(name); }
  void stop_range(std::uint64_t range) override { stop_(range); }
  void put_mark(const char* name) override { mark_(name); }

  const VendorLibrary roctx_{
      "ROCTx", setting::roctx_library, roctx_candidates(), {"roctxRangePushA"}};
  int (*push_)(const char*) = roctx_.function<int(const char*)>("roctxRangePushA");
  int (*pop_)() = roctx_.function<int()>("roctxRangePop");
  std::uint64_t (*start_)(const char*) =
      roctx_.function<std::uint64_t(const char*)>("roctxRangeStartA");
  void (*stop_)(std::uint64_t) = roctx_.function<void(std::uint64_t)>("roctxRangeStop");
  void (*mark_)(const char*) = roctx_.function<void(const char*)>("roctxMarkA");
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::RoctxConnector, "roctx-connector",
                       "Shows kernels, regions, sections, fences and marks in AMD's profilers.");
