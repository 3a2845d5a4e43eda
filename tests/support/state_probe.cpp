// A kp tool that prints where it finds the shared state. It is built under two names.
#include <sstream>
#include <stdexcept>

#include "core/tools_state.hpp"
#include "kp/define_tool.hpp"
#include "kp/output.hpp"

namespace {

class StateProbe : public kp::Tool {
 public:
  kp::Topics topics() const override { return kp::topic::kernels; }

  void begin(const kp::Span& span) override {
    if (span.label == "throw") throw std::runtime_error("asked to");
    std::ostringstream line;
    line << KP_PROBE_NAME " state " << &kp::ToolsState::instance() << " thread "
         << &kp::ToolsState::this_thread() << " depth "
         << kp::ToolsState::this_thread().callback_depth << '\n';
    kp::print(line.str());
  }
};

}  // namespace

KP_DEFINE_TOOL(StateProbe, KP_PROBE_NAME, "Prints the address of the shared state.");
