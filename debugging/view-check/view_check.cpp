#include "core/tools_state.hpp"
#include "tool-support/builtin_tool.hpp"
#include "view-check/checker.hpp"

namespace kp {
namespace {

const ToolDefinition& definition();

class ViewCheck : public view_check::Checker {
 public:
  ViewCheck() : Checker([] { wait_for_devices(definition()); }) {}
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::ViewCheck, "view-check",
    "Names the kernel that writes the first NaN or infinity into a View, or that "
    "uses uninitialized or freed memory. Slow: it reads all Views at each launch.");

namespace kp {
namespace {

const ToolDefinition& definition() { return kp_this_tool; }

}  // namespace
}  // namespace kp
