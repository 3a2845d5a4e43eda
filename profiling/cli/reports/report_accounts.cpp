// The parts of a report that account for the run: the budgets, MPI, host code and source lines.
#include <algorithm>
#include <map>

#include "base/text/units.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {
namespace {

std::string idle_title(const IdleRow& idle, const std::string& name) {
  constexpr ByBudgetRow<const char*> titles{
      {"launching", "copying", "fencing", "in MPI", "code", "blocked"}};
  return std::string("Host ") + titles.of(idle.activity) +
         (idle.region.empty() ? "" : ", in " + idle.region) + (name.empty() ? "" : ": " + name);
}

/// One row for each activity and region. It has the name of its longest part, if that is most of
/// it.
std::vector<IdleRow> without_details(const std::vector<IdleRow>& rows) {
  std::map<std::pair<BudgetRow, std::string>, std::pair<IdleRow, double>> sums;
  for (const IdleRow& row : rows)
    sums.try_emplace({row.activity, row.region}, row, 0).first->second.second += row.seconds;
  std::vector<IdleRow> joined;
  for (auto& [key, sum] : sums) {
    auto& [longest, seconds] = sum;
    if (longest.seconds < seconds / 2) longest.name.clear();
    if (longest.seconds < 0.95 * seconds && !longest.name.empty())
      longest.name.insert(0, "mostly ");
    joined.push_back({longest.activity, longest.name, longest.region, seconds});
  }
  sort_largest_first(joined, [](const IdleRow& row) { return row.seconds; });
  return joined;
}

}  // namespace

std::string place_text(const SourceLine& place, bool with_folders) {
  if (place.file.empty()) return place.function;
  const std::string file = with_folders ? place.file : place.file.substr(place.file.rfind('/') + 1);
  return file + ':' + std::to_string(place.line) +
         (place.function.empty() ? "" : " in " + place.function);
}

void ReportParts::budget() {
  const bool on_gpu = summary_.ranks_by_timing.count(TimingMethod::device) > 0;
  const Spread& run = summary_.run_seconds;
  std::vector<TableRow> rows{time_row("Whole " + summary_.whole(), run)};
  for (const BudgetRow row : budget_rows) {
    const Spread& seconds = summary_.budget.of(row);
    if (seconds.sum == 0 && row != BudgetRow::kernels) continue;
    rows.push_back(time_row(budget_title(row, on_gpu), seconds));
    if (!summary_.has_budget_spreads) rows.back() = mean_row(rows.back().name, seconds.sum);
    if (on_gpu) continue;
    if (row != BudgetRow::kernels) {
      rows.back().indent = "  ";
    } else {
      rows.push_back(mean_row("Outside kernels", std::max(0.0, run.sum - seconds.sum)));
    }
  }
  page_.table(time_head(on_gpu ? "Time on the host" : "Time"), rows);
  if (on_gpu) gpu_budget();
}

void ReportParts::gpu_budget() {
  TableRow head = time_head(estimated("Time on the GPU"));
  head.cells.emplace_back(error_heading);
  if (!summary_.has_gpu_busy_time()) {
    TableRow row = time_row("In kernels", summary_.kernel_seconds);
    row.cells.push_back(gpu_error_text(summary_.metric_totals));
    return page_.table(head, {row});
  }
  const auto with_error = [&](const std::string& name, const Spread& seconds) {
    TableRow row = time_row(name, seconds);
    row.cells.push_back(busy_error_text(seconds.sum));
    return row;
  };
  std::vector<TableRow> rows{with_error("GPU busy", summary_.kernel_seconds)};
  const auto add_part = [&](const std::string& name, double seconds) {
    if (seconds > 0) rows.emplace_back(mean_row(name, seconds)).indent = "  ";
  };
  const GpuBudget gpu = summary_.gpu_budget.value_or(GpuBudget{});
  add_part("In kernels", gpu.kernel_seconds);
  add_part("In copies", gpu.copy_seconds);
  rows.push_back(with_error("GPU idle", summary_.seconds_outside_kernels));
  std::size_t shown = 0;
  for (const IdleRow& idle : view_.all ? gpu.idle_by : without_details(gpu.idle_by)) {
    if (!view_.all && (shown++ == std::min(limits_.idle_rows, PartLimits{}.idle_rows) ||
                       idle.seconds < 0.01 * summary_.seconds))
      break;
    add_part(idle_title(idle, page_.kernel_name(idle.name)), idle.seconds);
  }
  page_.table(head, rows);
}

void ReportParts::host_functions(std::size_t limit) {
  std::vector<TableRow> rows;
  for (const JobRow& function : summary_.host_functions) {
    if (rows.size() == limit || !view_.accepts(function.label)) continue;
    const double seconds = summary_.per_rank(function.timing.seconds);
    rows.push_back({function.label, {share_of_run(seconds), seconds_text(seconds)}});
  }
  page_.table({titled("Host code", rows.size(), summary_.host_functions.size()),
               {"of " + summary_.whole(), time_heading()}},
              rows);
}

void ReportParts::source_lines() {
  std::vector<TableRow> rows;
  const auto add = [&](const std::string& name, std::string_view kind, const Sites& sites) {
    const std::vector<SiteRow> places =
        view_.accepts(name) ? summary_.site_names.rows(sites) : std::vector<SiteRow>{};
    if (!places.empty()) rows.push_back({name, {"", std::string(kind)}, Ink::cyan});
    for (const SiteRow& site : places) {
      rows.push_back({place_text(site.place, page_.has_full_names()),
                      {percent_text(100 * site.share)},
                      Ink::plain,
                      "  "});
    }
  };
  for (const auto* spans : {&summary_.kernels, &summary_.regions, &summary_.mpi_calls}) {
    for (const JobRow& row : *spans) add(row.label, kind_name(row.kind), row.sites);
  }
  for (const CopyRow& row : summary_.copies) add(row.name(), "copy", row.sites);
  for (const FenceRow& row : summary_.fences) {
    if (row.origin == FenceOrigin::application) add(row.name, "fence", row.sites);
  }
  for (const auto& [name, view] : summary_.view_rows) add(name, "View", view.use.sites);
  page_.table({"Source lines", {"of calls", "kind"}}, rows);
}

/// For a time of which only the sum over the ranks is known.
TableRow ReportParts::mean_row(const std::string& name, double sum) const {
  const double mean = summary_.per_rank(sum);
  return with_known_cells({name, {share_of_run(mean), "", seconds_text(mean), "", ""}});
}

}  // namespace kp
