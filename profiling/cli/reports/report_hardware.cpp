// The parts of a report that say how kernels used the GPU and the host's threads.
#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {

void ReportParts::gpu_limits() {
  for (const auto& [name, gpu] : summary_.hardware.gpus) {
    page_.paragraph("",
                    name + " has the architecture " + gpu.architecture + ", and " +
                        bytes_text(gpu.memory_bytes) + " of memory at up to " +
                        bytes_text(gpu.memory_bytes_per_second) + "/s. A multiprocessor holds " +
                        counted(gpu.threads, "thread") + ", " + counted(gpu.blocks, "block") +
                        ", " + counted(gpu.registers, "register") + " and " +
                        bytes_text(std::uint64_t{gpu.shared_bytes}) + " of shared memory.",
                    Ink::faint);
  }
}

// Two tables, since one would not fit a terminal.
void ReportParts::launch_shapes() {
  constexpr std::size_t most_for_a_kernel = 3;
  std::vector<TableRow> launches;
  std::vector<TableRow> resources;
  for (const JobRow& kernel : summary_.kernels) {
    if (!view_.accepts(kernel.label)) continue;
    std::vector<LaunchGroup> groups = kernel.shapes.longest_first();
    groups.resize(std::min(most_for_a_kernel, groups.size()));
    for (const LaunchGroup& group : groups) {
      const ShapeTexts texts(group);
      const std::string share = share_of_run(summary_.per_rank(group.seconds));
      launches.push_back({kernel.label, {share, texts.grid, texts.block, texts.waves, texts.tile}});
      resources.push_back(
          {kernel.label,
           {texts.occupancy, texts.limit, texts.registers, texts.shared, texts.local}});
    }
  }
  page_.table({"GPU launches", {"of " + summary_.whole(), "grid", "block", "waves", "tile"}},
              launches);
  page_.table({"GPU occupancy", {"occupancy", "limited by", "registers", "shared", "local"}},
              resources);
}

void ReportParts::thread_efficiencies() {
  std::vector<TableRow> rows;
  for (const JobRow& kernel : summary_.kernels) {
    const std::optional<double> efficiency = thread_efficiency(kernel);
    if (!efficiency || !view_.accepts(kernel.label)) continue;
    rows.push_back({kernel.label,
                    {share_of_run(kernel.rank_seconds.mean()), percent_text(100 * *efficiency)}});
  }
  page_.table({"OpenMP kernels", {"of " + summary_.whole(), "threads busy"}}, rows);
}

}  // namespace kp
