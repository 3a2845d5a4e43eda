#include "core/roles.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/logs/space_usage_log.hpp"

namespace kp {
namespace {

class MemoryUsage : public Tool, public Resumable {
 public:
  Topics topics() const override { return topic::memory | topic::flushes; }
  void memory(const MemoryEvent& event) override { usage_.add(event); }
  void finish() override { usage_.close(); }
  void resume() override { usage_.reopen(); }
  void flush() override { usage_.flush(); }

 private:
  SpaceUsageLog usage_;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::MemoryUsage, "memory-usage",
                       "Logs each space's usage over time to <host>-<pid>-<space>.memspace_usage.");
