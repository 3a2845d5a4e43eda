// The parts of a report on energy.
#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/energy_use.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {

void ReportParts::energy_line() {
  if (summary_.energy.sources.empty()) return;
  std::vector<std::string> hardware;
  hardware.reserve(summary_.energy.sources.size());
  for (const auto& [source, use] : summary_.energy.sources)
    hardware.push_back(hardware_of_source(source));
  page_.paragraph("Energy: ",
                  joules_text(summary_.energy.joules()) + " at a mean of " +
                      watts_text(mean_watts(summary_)) + ", for " + joined(hardware, ", "),
                  Ink::plain, 1);
}

void ReportParts::energy() {
  const double all = summary_.energy.joules();
  if (all == 0) return;
  const auto row = [&](const std::string& name, double joules, double watts) -> TableRow {
    return {name, {percent_text(percent(joules, all)), joules_text(joules), watts_text(watts)}};
  };
  std::vector<TableRow> rows{row("Whole run", all, mean_watts(summary_))};
  for (const auto& [source, use] : summary_.energy.sources) {
    rows.push_back(row(hardware_of_source(source) + " (" + source + ')', use.joules,
                       ratio(use.joules, summary_.run_seconds.max)));
    rows.back().indent = "  ";
  }
  const std::map<std::string, RegionEnergy> regions = energy_of_regions(summary_);
  for (const JobRow& region : summary_.regions) {
    if (const auto use = regions.find(region.label); use != regions.end())
      rows.push_back(row(region.label, use->second.joules, use->second.watts));
  }
  page_.table({"Energy", {"of run", "energy", "mean power"}}, rows);
}

}  // namespace kp
