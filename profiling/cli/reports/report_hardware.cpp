// The parts of a report that say how kernels used the GPU and the host's threads.
#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {
namespace {

std::string headroom_text(double factor) {
  return factor == 0 || factor >= 100 ? ">100x" : formatted("{:.1f}x", factor);
}

}  // namespace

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
  page_.table(
      {estimated("GPU launches"), {"of " + summary_.whole(), "grid", "block", "waves", "tile"}},
      launches);
  page_.table({"GPU occupancy", {"occupancy", "limited by", "registers", "shared", "local"}},
              resources);
}

void ReportParts::kernel_limits() {
  std::vector<TableRow> limits_rows;
  std::vector<TableRow> unit_rows;
  std::size_t sampled = 0;
  const auto share = [](double value) { return rounded_text(100 * value) + '%'; };
  for (const JobRow& kernel : summary_.kernels) {
    const std::optional<KernelLimits> limits = summary_.limits_of(kernel);
    sampled += limits ? 1 : 0;
    // One screen says only of the longest kernel why it has no figures.
    if (limits && !limits->has_figures() && view_.fits_one_screen() && sampled > 1) continue;
    if (!limits || !view_.accepts(kernel.label) || limits_rows.size() == limits_.kernel_limits)
      continue;
    limits_rows.push_back({kernel.label, {std::string(verdict_text(limits->verdict))}});
    if (!limits->has_figures()) continue;
    std::vector<std::string>& cells = limits_rows.back().cells;
    cells.insert(cells.end(),
                 {headroom_text(limits->headroom()), share(limits->memory_share()),
                  share(limits->compute_share), bytes_text(limits->bytes_per_second) + "/s",
                  std::string(limits->busiest_unit())});
    const auto calls = static_cast<double>(kernel.timing.calls);
    unit_rows.push_back(
        {kernel.label,
         {bytes_text(ratio(limits->read_bytes, calls)),
          bytes_text(ratio(limits->written_bytes, calls)), share(limits->bandwidth_share),
          share(limits->l2_share), share(limits->l1_share), share(limits->fp64_share),
          share(limits->active_share)}});
  }
  page_.table({titled("GPU limits", limits_rows.size(), sampled),
               {"bound by", "headroom", "memory", "compute", "bandwidth", "busiest"}},
              limits_rows);
  if (view_.fits_one_screen()) return;
  page_.table({"GPU units", {"call reads", "writes", "bandwidth", "L2", "L1", "FP64", "SMs busy"}},
              unit_rows);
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
