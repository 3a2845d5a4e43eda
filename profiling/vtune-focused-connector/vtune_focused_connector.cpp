#include <ittnotify.h>

#include "connector-support/frame_connector.hpp"
#include "core/builtin_tool.hpp"

namespace kp {
namespace {

class VtuneFocusedConnector : public FrameConnector {
 public:
  /// Not in `tell_start`, which a tool that is set up after Kokkos never gets.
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
