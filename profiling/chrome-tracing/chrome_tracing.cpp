#include "base/process_state.hpp"
#include "base/rank.hpp"
#include "chrome-tracing/chrome_trace.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/timelines/timeline.hpp"

namespace kp {
namespace {

std::string chrome_file_name(const std::string& stem) {
  std::string preferred = stem + ".json";
  if (claim_once(preferred)) return preferred;
  std::string fallback = stem + ".trace.json";
  warn("kernel-timer-json writes " + preferred + ", so the Chrome trace is in " + fallback);
  return fallback;
}

class ChromeTracing : public Timeline {
 public:
  ChromeTracing()
      : Timeline(std::make_unique<ChromeTrace>(launcher_rank()),
                 [stem = ranked_process_name()] { return chrome_file_name(stem); }) {}
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::ChromeTracing, "chrome-tracing",
    "Writes a timeline to <host>-<pid>-<rank>.json, for Perfetto, speedscope or\n"
    "  chrome://tracing.");
