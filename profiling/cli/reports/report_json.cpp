#include "cli/reports/report_json.hpp"

#include <nlohmann/json.hpp>

#include "cli/analysis/totals.hpp"
#include "formats/device_json.hpp"
#include "formats/interruption_json.hpp"
#include "formats/timing_json.hpp"

namespace kp {
namespace report_json {
namespace {

using Json = nlohmann::ordered_json;

template <class Rows, class Convert>
Json array_of(const Rows& rows, Convert convert) {
  Json array = Json::array();
  for (const auto& row : rows) array.push_back(convert(row));
  return array;
}

Json spread(const RankSpread& seconds) {
  return {{"min", seconds.min},
          {"mean", seconds.mean},
          {"max", seconds.max},
          {"slowest", seconds.slowest}};
}

Json spans(const Summary& summary, const std::vector<SpanRow>& rows) {
  return array_of(rows, [&](const SpanRow& row) -> Json {
    const Durations& durations = row.timing.durations;
    const auto if_known = [&](double seconds) {
      return durations.empty() ? Json() : Json(seconds);
    };
    return {{"name", row.name},
            {"kind", &rows == &summary.sections ? "section" : kind_name(row.kind)},
            {"calls", row.timing.calls},
            {"seconds", row.timing.seconds},
            {"min", if_known(durations.shortest())},
            {"p50", if_known(durations.percentile(0.5))},
            {"p99", if_known(durations.percentile(0.99))},
            {"max", if_known(durations.longest())},
            {"rank_seconds", spread(row.rank_seconds)}};
  });
}

Json copy(const CopyRow& row) {
  return {{"from", row.from},
          {"to", row.to},
          {"from_space", row.from_space},
          {"to_space", row.to_space},
          {"fill", row.fill},
          {"calls", row.all.calls},
          {"bytes", row.bytes},
          {"seconds", row.all.seconds},
          {"gpu_seconds", row.device_seconds},
          {"empty_calls", row.empty.calls},
          {"onto_itself_calls", row.onto_itself.calls}};
}

Json fence(const FenceRow& row) {
  return {{"name", row.name},
          {"origin", origin_name(row.origin)},
          {"calls", row.all.calls},
          {"seconds", row.all.seconds},
          {"idle_calls", row.idle.calls}};
}

Json view_bytes(const ViewBytes& view) {
  return {{"name", view.name}, {"bytes", view.bytes}, {"allocations", view.allocations}};
}

Json interrupted_rank(const InterruptedRank& rank) {
  Json item{{"rank", rank.rank}, {"seconds", rank.seconds}};
  item.update(interruption_json(rank.interruption));
  item["live_bytes"] = rank.live_bytes;
  item["live_views"] = array_of(rank.largest_views, [](const LiveView& live) -> Json {
    return {{"name", live.view.name},
            {"space", live.space},
            {"bytes", live.view.bytes},
            {"allocations", live.view.allocations}};
  });
  return item;
}

Json space(const MemoryRow& row) {
  return {{"space", row.space.name},
          {"rank", row.rank},
          {"peak_bytes", row.space.peak_bytes},
          {"peak_seconds", row.space.peak_seconds},
          {"peak_regions", row.space.peak_regions},
          {"at_peak", array_of(row.space.at_peak, view_bytes)},
          {"leaked", array_of(row.space.leaked, view_bytes)}};
}

Json view(const std::pair<const std::string, ViewRow>& entry) {
  const auto& [name, row] = entry;
  return {{"name", name},
          {"allocations", row.use.allocations},
          {"bytes", row.use.bytes},
          {"leaked_bytes", row.leaked_bytes},
          {"initialization_seconds", row.use.initialization_seconds},
          {"destruction_seconds", row.use.destruction_seconds}};
}

Json dual_view(const std::pair<const std::string, DualViewUse>& entry) {
  const auto& [name, use] = entry;
  return {{"name", name},
          {"syncs_to_device", use.syncs_to_device},
          {"syncs_to_host", use.syncs_to_host},
          {"modifications", use.modifications}};
}

Json file(const RankRow& row) {
  return {{"path", row.source},
          {"rank", row.rank},
          {"seconds", row.seconds},
          {"kernel_seconds", row.kernel_seconds}};
}

Json finding(const Finding& row) {
  return {{"id", row.id},
          {"subject", row.subject},
          {"advice", row.advice()},
          {"seconds", row.seconds},
          {"bytes", row.bytes}};
}

Json document(const Summary& summary, const std::vector<Finding>& findings) {
  const std::optional<int>& peak_rank = summary.process_peak_rank;
  return {{"complete", summary.complete},
          {"finalized", summary.finalized},
          {"interrupted", array_of(summary.interrupted, interrupted_rank)},
          {"ranks", summary.rank_count()},
          {"seconds", summary.seconds},
          {"timing", method_name(summary.timing)},
          {"timings", timing_items(summary.ranks_by_timing)},
          {"mixes_runs", summary.mixes_runs},
          {"lacks_ranks", summary.lacks_ranks},
          {"warnings", summary.warnings},
          {"command", summary.command},
          {"metadata", summary.metadata},
          {"rank_seconds", spread(summary.run_seconds)},
          {"in_kernels", spread(summary.kernel_seconds)},
          {"outside_kernels", spread(summary.seconds_outside_kernels)},
          {"launch_seconds", Totals(summary).launch_seconds},
          {"gpus", gpu_items(summary.devices)},
          {"kernels", spans(summary, summary.kernels)},
          {"regions", spans(summary, summary.regions)},
          {"sections", spans(summary, summary.sections)},
          {"copies", array_of(summary.copies, copy)},
          {"fences", array_of(summary.fences, fence)},
          {"process_peak_bytes", summary.process_peak_bytes},
          {"process_peak_rank", peak_rank ? Json(*peak_rank) : Json()},
          {"memory", array_of(summary.memory, space)},
          {"views", array_of(summary.views, view)},
          {"dual_views", array_of(summary.dual_views, dual_view)},
          {"files", array_of(summary.ranks, file)},
          {"findings", array_of(findings, finding)}};
}

}  // namespace
}  // namespace report_json

std::string to_report_json(const Summary& summary, const std::vector<Finding>& findings) {
  constexpr bool only_ascii = true;  // A terminal also obeys some controls beyond ASCII.
  return report_json::document(summary, findings)
             .dump(1, ' ', only_ascii, report_json::Json::error_handler_t::replace) +
         '\n';
}

}  // namespace kp
