#include "cli/reports/report_devices.hpp"

#include "base/text/units.hpp"
#include "cli/analysis/totals.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

TableRow against_run(const Summary& summary, const std::string& name, double seconds,
                     std::string last_cell) {
  return {name,
          {percent_text(percent(seconds, summary.run_seconds.mean)), seconds_text(seconds),
           std::move(last_cell)}};
}

}  // namespace

void add_host_waits(TextPage& page, const Summary& summary) {
  const Totals all(summary);
  std::vector<TableRow> rows;
  for (const auto& [name, sum] :
       {std::pair{"In fences", all.application_fences.seconds + all.kokkos_fences.seconds},
        {"In launches", all.launch_seconds}}) {
    const double seconds = summary.per_rank(sum);
    const double busy = summary.kernel_seconds.mean;
    rows.push_back(
        against_run(summary, name, seconds, busy > 0 ? percent_text(percent(seconds, busy)) : ""));
  }
  page.table(
      {"Host waiting", {"of run", summary.rank_count() > 1 ? "mean" : "time", "of GPU busy"}},
      rows);
}

void add_streams(TextPage& page, const Summary& summary) {
  std::vector<TableRow> rows;
  for (const auto& [number, gpu] : summary.devices.gpus) {
    const auto ranks = static_cast<double>(gpu.ranks);
    const std::string users = summary.rank_count() > 1 ? ", on " + counted(gpu.ranks, "rank") : "";
    rows.push_back(against_run(summary, "GPU " + std::to_string(number) + users,
                               ratio(gpu.busy_seconds, ranks), ""));
    for (const auto& [id, stream] : gpu.streams) {
      rows.push_back(against_run(summary, stream_name(id), ratio(stream.seconds, ranks),
                                 count_text(stream.operations)));
      rows.back().indent = "  ";
    }
  }
  page.table({"GPUs", {"of run", "busy", "operations"}}, rows);
}

}  // namespace kp
