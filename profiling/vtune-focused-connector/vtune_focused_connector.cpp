#include <ittnotify.h>

#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/frame_connector.hpp"

namespace kp {
namespace {

class VtuneFocusedConnector : public FrameConnector {
 public:
  /// A tool that is set up after Kokkos never gets `tell_start`, so the constructor pauses.
  VtuneFocusedConnector() { __itt_pause(); }

 private:
  void focus() override { __itt_resume(); }
  void unfocus() override { __itt_pause(); }
  void tell_finish() override { __itt_detach(); }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::VtuneFocusedConnector, "vtune-focused-connector",
                       "Lets VTune collect only during kernels, and shows each as a frame.");
