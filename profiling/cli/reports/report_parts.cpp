#include "cli/reports/report_parts.hpp"

#include <algorithm>
#include <utility>

#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"
#include "cli/analysis/repeats.hpp"
#include "kokkos/metadata.hpp"
#include "kokkos/names.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

/// One screen spends no lines on spans under this share of the run, past the first few.
constexpr double slight_percent = 0.1;
constexpr std::size_t fewest_rows = 5;

std::string_view timing_text(const Summary& summary) {
  if (summary.mixes_timing()) return "timed in different ways";
  if (summary.has_gpu_estimates()) return "timed by the GPU in bursts";
  constexpr std::array<std::string_view, 5> texts{"timed on the host", "timed between fences",
                                                  "timed by the GPU", "launch times only",
                                                  "timing method unknown"};
  return texts.at(static_cast<std::size_t>(summary.timing));
}

std::string command_text(const std::vector<std::string>& command) {
  if (command.empty()) return "Kokkos run";
  std::string text = command.front().substr(command.front().rfind('/') + 1);
  for (std::size_t index = 1; index < command.size(); ++index) text += ' ' + command[index];
  return text;
}

std::string bytes_or_blank(std::uint64_t bytes) { return bytes > 0 ? bytes_text(bytes) : ""; }

}  // namespace

void ReportParts::heading() {
  page_.paragraph("", command_text(summary_.run.command), Ink::bold, view_.all ? no_limit : 1);
  std::string facts = counted(summary_.rank_count(), summary_.detailed ? "rank" : "file");
  for (const auto& [key, lead] :
       {std::pair{kokkos_version_key, ", Kokkos "}, {default_device_key, ", "}}) {
    const auto entry = summary_.run.metadata.find(key);
    if (entry == summary_.run.metadata.end()) continue;
    facts += lead + display_name(entry->second).substr(0, 30);  // Older releases mangle it.
  }
  facts.append(", ").append(timing_text(summary_));
  if (const std::string hardware = hardware_text(summary_.hardware); !hardware.empty())
    facts += ", " + hardware;
  // A large share has a warning of its own.
  if (const double own = percent(summary_.own_seconds, summary_.seconds);
      summary_.hardware.cores > 0 && own >= 0.5 && !summary_.is_slowed_by_kp())
    facts += ", about " + rounded_text(own) + "% in kp itself";
  page_.paragraph("", facts, Ink::faint, view_.all ? no_limit : 2);
  if (const double waited = core_wait_share(summary_); waited >= busy_machine_share) {
    page_.paragraph("",
                    "The host's times are too long: the run waited for a core for " +
                        rounded_text(100 * waited) + "% of its time.",
                    Ink::yellow);
  }
  if (view_.all) gpu_limits();
  if (has_ranks()) {
    page_.paragraph("", "Times are per rank. Calls and copied bytes are sums.", Ink::faint);
  }
  if (!view_.all) energy_line();
  for (const std::string& warning : summary_.warnings) {
    page_.paragraph("Warning: ", warning, Ink::yellow, limits_.prose_lines);
  }
  if (has_ranks() && !summary_.detailed) {
    page_.paragraph("Note: ",
                    "Timer files name neither their run nor their rank. They count as the ranks "
                    "of one run, numbered in order.",
                    Ink::yellow);
  }
}

void ReportParts::time() {
  if (summary_.detailed && summary_.accounting.has_any()) {
    budget();
    if (view_.all && summary_.is_device_timed()) host_waits();
    return;
  }
  const bool is_busy_time = summary_.has_gpu_busy_time();
  std::vector<TableRow> rows{
      time_row("Whole " + summary_.whole(), summary_.run_seconds),
      time_row(is_busy_time ? "GPU busy" : "In kernels", summary_.kernel_seconds)};
  if (summary_.has_time_outside_kernels()) {
    rows.push_back(
        time_row(is_busy_time ? "GPU idle" : "Outside kernels", summary_.seconds_outside_kernels));
  }
  page_.table(time_head("Time"), rows);
  if (summary_.is_device_timed()) host_waits();
}

void ReportParts::host_waits() {
  const Totals all(summary_);
  const double busy = summary_.has_gpu_busy_time() ? summary_.kernel_seconds.mean() : 0;
  std::vector<TableRow> rows;
  for (const auto& [name, sum] :
       {std::pair{"In fences", all.application_fences.seconds + all.kokkos_fences.seconds},
        {"In launches", all.launch_seconds}}) {
    const double seconds = summary_.per_rank(sum);
    rows.push_back({name,
                    {share_of_run(seconds), seconds_text(seconds),
                     busy > 0 ? percent_text(percent(seconds, busy)) : ""}});
  }
  page_.table({"Host waiting", {"of " + summary_.whole(), time_heading(), "of GPU busy"}}, rows);
}

void ReportParts::spans(const std::string& title, const std::vector<JobRow>& spans,
                        std::size_t limit) {
  std::vector<TableRow> rows;
  for (const JobRow& span : spans) {
    const bool is_slight =
        percent(span.rank_seconds.max, summary_.run_seconds.max) < slight_percent;
    if (rows.size() == limit || (limit != no_limit && is_slight && rows.size() >= fewest_rows))
      break;
    if (!view_.accepts(span.label)) continue;
    TableRow& row = rows.emplace_back(time_row(span.label, span.rank_seconds));
    if (span.timing.seconds == 0 && span.metrics.number(metric::untimed_calls) > 0)
      std::fill(row.cells.begin(), row.cells.end(), "-");
    // A region's time is the host's, and so exact.
    row.cells.push_back(span.kind == Kind::region ? "" : gpu_error_text(span.metrics));
    const Durations& durations = span.timing.durations;
    row.cells.push_back(count_text(span.timing.calls));
    // One screen has no room for both the ranks and the percentiles.
    const bool has_percentiles = !durations.empty() && (!has_ranks() || limit == no_limit);
    for (const double fraction : {0.5, 0.99}) {
      row.cells.push_back(has_percentiles ? seconds_text(durations.percentile(fraction)) : "");
    }
    if (limit == no_limit && span.kind != Kind::region)
      row.cells.emplace_back(kind_name(span.kind));
  }
  TableRow head = time_head(titled(title, rows.size(), spans.size()));
  head.cells.insert(head.cells.end(), {error_heading, "calls", "median", "p99", "kind"});
  page_.table(head, rows);
}

void ReportParts::memory() {
  std::vector<TableRow> rows;
  const std::size_t spaces = std::min(limits_.spaces, summary_.memory.size());
  for (std::size_t index = 0; index < spaces; ++index) add_space(summary_.memory[index], rows);
  const std::string process = "Whole process (resident)";
  if (summary_.process_peak_bytes() > 0 && view_.accepts(process)) {
    const std::optional<int>& rank = summary_.process_peak_rank;
    rows.push_back({process,
                    {"", bytes_text(summary_.process_peak_bytes()), "", "",
                     has_ranks() && rank ? std::to_string(*rank) : ""}});
  }
  page_.table({titled("Peak memory", spaces, summary_.memory.size()),
               {"of peak", "size", unfreed_heading(), "reached at", "on rank"}},
              rows);
}

void ReportParts::traffic() {
  if (!summary_.detailed || limits_.traffic_tables == 0) return;
  const Totals all(summary_);
  std::vector<TableRow> rows;
  for (const auto& [name, tally, bytes] : {std::tuple{"Deep copies", all.copies, all.copied_bytes},
                                           {"Fills", all.fills, all.filled_bytes},
                                           {"Application's fences", all.application_fences, 0},
                                           {"Kokkos's own fences", all.kokkos_fences, 0}}) {
    if (tally.calls > 0) rows.push_back(tally_row(name, tally, {bytes_or_blank(bytes)}));
  }
  page_.table(tally_head("Traffic", {"bytes"}), rows);
}

void ReportParts::copies() {
  std::vector<TableRow> rows;
  for (const CopyRow& copy : summary_.copies) {
    if (!view_.accepts(copy.to) && !view_.accepts(copy.from)) continue;
    rows.push_back(tally_row(copy.name(), copy.all, {bytes_text(copy.bytes)}));
    if (copy.gpu_seconds() == 0) continue;
    rows.back().cells.push_back(seconds_text(summary_.per_rank(copy.gpu_seconds())));
    rows.back().cells.push_back(gpu_error_text(copy.metrics));
    rows.back().cells.push_back(bytes_text(static_cast<double>(copy.bytes) / copy.gpu_seconds()) +
                                "/s");
    if (copy.metrics.number(metric::pageable_bytes) > 0) rows.back().cells.emplace_back("pageable");
  }
  page_.table(tally_head("Copies", {"bytes", "on GPU", error_heading, "bandwidth", "host side"}),
              rows);
}

void ReportParts::fences() {
  std::vector<TableRow> rows;
  for (const FenceRow& fence : summary_.fences) {
    if (!view_.accepts(fence.name)) continue;
    rows.push_back(tally_row(fence.name, fence.all, {std::string(origin_name(fence.origin))}));
  }
  page_.table(tally_head("Fences", {"for"}), rows);
}

void ReportParts::views() {
  std::vector<TableRow> rows;
  for (const auto& [name, view] : summary_.view_rows) {
    if (!view_.accepts(name)) continue;
    rows.push_back({name,
                    {count_text(view.use.allocations), bytes_text(view.use.bytes),
                     bytes_or_blank(view.leaked.bytes),
                     seconds_text(summary_.per_rank(view.use.initialization_seconds)),
                     seconds_text(summary_.per_rank(view.use.destruction_seconds))}});
  }
  page_.table({"Views", {"allocations", "in all", unfreed_heading(), "init", "destroy"}}, rows);
}

void ReportParts::dual_views() {
  std::vector<TableRow> rows;
  for (const auto& [name, use] : summary_.dual_views) {
    if (!view_.accepts(name)) continue;
    rows.push_back({name,
                    {count_text(use.syncs_to_device), count_text(use.syncs_to_host),
                     use.modifications > 0 ? count_text(use.modifications) : ""}});
  }
  page_.table({"DualView syncs", {"to device", "to host", "modified"}}, rows);
}

void ReportParts::streams() {
  std::vector<TableRow> rows;
  for (const auto& [number, gpu] : summary_.devices.gpus) {
    const auto ranks = static_cast<double>(gpu.ranks);
    const double busy = ratio(gpu.busy_seconds, ranks);
    const std::string users = has_ranks() ? ", on " + counted(gpu.ranks, "rank") : "";
    rows.push_back(
        {"GPU " + std::to_string(number) + users, {share_of_run(busy), seconds_text(busy)}});
    for (const auto& [id, stream] : gpu.streams) {
      const double seconds = ratio(stream.seconds, ranks);
      rows.push_back({stream_name(id),
                      {share_of_run(seconds), seconds_text(seconds), count_text(stream.operations)},
                      Ink::plain,
                      "  "});
    }
  }
  for (TableRow& row : rows) {
    row.cells.resize(3);
    row.cells.push_back(busy_error_text(summary_.devices.busy_seconds));
  }
  page_.table({estimated("GPUs"), {"of run", "busy", "operations", error_heading}}, rows);
}

void ReportParts::ranks() {
  if (!has_ranks() || !summary_.has_spreads()) return;
  std::vector<TableRow> rows;
  rows.reserve(summary_.ranks.size());
  for (const RankRow& rank : summary_.ranks) {
    rows.push_back({rank.source,
                    {std::to_string(rank.rank), seconds_text(rank.seconds),
                     seconds_text(rank.kernel_seconds)}});
  }
  page_.table({"Ranks",
               {"rank", summary_.whole(),
                estimated(summary_.has_gpu_busy_time() ? "GPU busy" : "in kernels")}},
              rows);
}

std::string ReportParts::titled(const std::string& title, std::size_t shown,
                                std::size_t all) const {
  if (shown == all) return title;
  return title + (view_.match ? " (" : " (top ") + count_text(shown) + " of " + count_text(all) +
         ')';
}

std::string ReportParts::share_of_run(double seconds) const {
  return percent_text(percent(seconds, summary_.run_seconds.mean()));
}

std::string ReportParts::gpu_error_text(const MetricValues& values) const {
  if (!summary_.has_gpu_estimates()) return "";
  std::string error =
      error_text(values.number(metric::gpu_margin_seconds), values.number(metric::gpu_seconds));
  if (values.number(metric::untimed_calls) == 0) return error;
  return error.empty() ? "not timed" : error + ", some not timed";
}

TableRow ReportParts::time_head(const std::string& title) const {
  return with_known_cells(
      {title, {"of " + summary_.whole(), "min", time_heading(), "max", "slowest"}});
}

TableRow ReportParts::time_row(const std::string& name, const Spread& seconds) const {
  return with_known_cells(
      {name,
       {share_of_run(seconds.mean()), seconds_text(seconds.min), seconds_text(seconds.mean()),
        seconds_text(seconds.max), "rank " + std::to_string(seconds.slowest)}});
}

/// Of the share, minimum, mean, maximum and slowest rank, keeps those that are known and fit.
TableRow ReportParts::with_known_cells(TableRow spread) const {
  constexpr std::size_t width_for_all = 76;
  std::vector<std::string>& cells = spread.cells;
  if (!has_ranks() || !summary_.has_spreads()) return {spread.name, {cells[0], cells[2]}};
  // A table drops its last columns first, but those on the slowest rank matter most.
  if (page_.width() < width_for_all) cells.erase(cells.begin(), cells.begin() + 2);
  return spread;
}

TableRow ReportParts::tally_head(const std::string& title, std::vector<std::string> more) const {
  more.insert(more.begin(), {"of " + summary_.whole(), time_heading(), "calls"});
  return {title, more};
}

TableRow ReportParts::tally_row(const std::string& name, const Timing& tally,
                                std::vector<std::string> more) const {
  const double seconds = summary_.per_rank(tally.seconds);
  more.insert(more.begin(),
              {share_of_run(seconds), seconds_text(seconds), count_text(tally.calls)});
  return {name, more};
}

void ReportParts::add_space(const MemoryRow& row, std::vector<TableRow>& rows) const {
  const MemorySpace& space = row.space;
  std::vector<TableRow> views;
  const auto add_view = [&](const std::string& name, std::uint64_t bytes, Ink ink) {
    const double share = percent(static_cast<double>(bytes), static_cast<double>(space.peak_bytes));
    views.push_back({name, {percent_text(share), bytes_text(bytes)}, ink, "  "});
  };
  // The last row is for the others, unless there is room for only one.
  const bool has_others = space.at_peak.size() > limits_.views && limits_.views > 1;
  const std::size_t named = limits_.views - (has_others ? 1 : 0);
  std::size_t others = 0;
  std::uint64_t others_bytes = 0;
  for (const ViewBytes& view : space.at_peak) {
    if (!view_.accepts(view.name)) continue;
    if (views.size() < named) {
      add_view(view.name, view.bytes, Ink::plain);
    } else {
      ++others;
      others_bytes = byte_sum(others_bytes, view.bytes);
    }
  }
  if (has_others) add_view('(' + count_text(others) + " others)", others_bytes, Ink::faint);
  if (views.empty() && !view_.accepts(space.name)) return;
  std::uint64_t leaked = 0;
  for (const ViewBytes& leak : space.leaked) leaked += leak.bytes;
  const std::string place = space.peak_regions.empty() ? "" : ", in " + space.peak_regions.back();
  rows.push_back({space.name + place,
                  {"", bytes_text(space.peak_bytes), bytes_or_blank(leaked),
                   seconds_text(space.peak_seconds), has_ranks() ? std::to_string(row.rank) : ""}});
  rows.insert(rows.end(), views.begin(), views.end());
}

}  // namespace kp
