#include <ittnotify.h>

#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/frame_connector.hpp"

namespace kp {
namespace {

class VtuneConnector : public FrameConnector {
  void tell_start() override { put_event("Kokkos Initialization Complete"); }
  void tell_finish() override { put_event("Kokkos Finalize Complete"); }

  /// An event with no end is an instant.
  static void put_event(std::string_view name) {
    const __itt_event event = __itt_event_create(name.data(), static_cast<int>(name.size()));
    static_cast<void>(__itt_event_start(event));
  }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::VtuneConnector, "vtune-connector",
                       "Shows each kernel as a frame in VTune.");
