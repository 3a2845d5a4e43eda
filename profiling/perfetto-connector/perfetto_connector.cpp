#include <filesystem>

#include "base/rank.hpp"
#include "base/settings.hpp"
#include "kp/output.hpp"
#include "perfetto-connector/perfetto_trace.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/timelines/timeline.hpp"

namespace kp {
namespace {

/// Rank 0 keeps the plain name: not every launcher tells whether there are other ranks.
std::string perfetto_file_name() {
  const Setting& name = setting::perfetto_output_file;
  std::filesystem::path path = read_text(name).value_or(std::string(name.default_text));
  if (const int rank = launcher_rank(); rank != 0) {
    path.replace_filename(path.stem().string() + '-' + std::to_string(rank) +
                          path.extension().string());
  }
  return path.string();
}

class PerfettoConnector : public Timeline {
 public:
  PerfettoConnector()
      : Timeline(std::make_unique<perfetto::PerfettoTrace>(launcher_rank()),
                 [name = perfetto_file_name()] { return name; }) {}

  void start(const Startup& startup) override {
    print_banner(between_rules(greeting("Perfetto Connector", startup)));
  }
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::PerfettoConnector, "perfetto-connector",
                       "Writes a timeline in Perfetto's own format, to kokkosp-perfetto.pftrace.");
