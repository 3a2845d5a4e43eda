#include "cli/reports/reports.hpp"

#include <unordered_map>

#include "base/text/escape.hpp"
#include "cli/analysis/short_names.hpp"
#include "cli/reports/accounts_json.hpp"
#include "cli/reports/findings_json.hpp"
#include "cli/reports/hardware_use_json.hpp"
#include "formats/hardware_json.hpp"
#include "kokkos/metadata.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace report_json {
namespace {

using Json = JsonValue;

/// Changes only if a key loses its meaning. New keys do not change it.
constexpr int version = 1;

/// A C++ name can have thousands of bytes and be on many call paths, so the tree refers to this
/// list. Its names are shortened together, so that their short forms differ.
class NameList {
 public:
  explicit NameList(const Summary& summary) : kernel_names_({&summary}) {
    for (const auto* spans : {&summary.kernels, &summary.regions, &summary.section_rows,
                              &summary.mpi_calls, &summary.host_functions}) {
      for (const JobRow& span : *spans) add(span.label);
    }
    for (const CopyRow& copy : summary.copies) {
      add(copy.from);
      add(copy.to);
    }
    for (const FenceRow& fence : summary.fences) add(fence.name);
    for (const auto& [name, view] : summary.view_rows) add(name);
    for (const auto& [name, use] : summary.dual_views) add(name);
    for (const MemoryRow& row : summary.memory) {
      for (const std::string& region : row.space.peak_regions) add(region);
      for (const ViewBytes& view : row.space.at_peak) add(view.name);
    }
  }

  /// Returns the name's index.
  std::size_t add(const std::string& name) {
    const auto [entry, is_new] = indices_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  Json to_json() const {
    constexpr std::size_t short_name_bytes = 60;
    std::vector<std::string> shortened = names_;
    for (std::string& name : shortened) name = printable(kernel_names_.of(name));
    shortened = short_names(shortened, short_name_bytes);
    return array_of(names_, [&](const std::string& name) {
      Json item{{"name", name}};
      const std::string& short_name = shortened[indices_.at(name)];
      if (short_name != printable(name)) item["short_name"] = short_name;
      return item;
    });
  }

 private:
  KernelNames kernel_names_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<std::string> names_;
};

Json histogram(const Durations& durations) {
  const std::vector<Durations::Bucket>& buckets = durations.buckets();
  return {{"buckets", array_of(buckets, [](Durations::Bucket bucket) { return bucket.index; })},
          {"calls", array_of(buckets, [](Durations::Bucket bucket) { return bucket.calls; })}};
}

Json spread(const Spread& seconds, bool is_known = true) {
  return {{"min", is_known ? Json(seconds.min) : Json()},
          {"mean", seconds.mean()},
          {"max", is_known ? Json(seconds.max) : Json()},
          {"slowest", is_known ? Json(seconds.slowest) : Json()}};
}

Json with_metrics(Json item, const MetricValues& values, const Summary& summary) {
  add_gpu_margin(item, values);
  for (const MetricRow& metric : summary.metrics.rows()) {
    if (!metric.is_built_in() && to_double(values[metric.key]) > 0)
      item["metrics"][metric.id] = amount_json(values[metric.key]);
  }
  return item;
}

template <class Row, class Convert>
Json rows_with_metrics(const Summary& summary, const std::vector<Row>& rows, Convert convert) {
  return array_of(rows, [&](const Row& row) {
    Json item = convert(row);
    item["sites"] = sites_json(summary.site_names.rows(row.sites));
    return with_metrics(std::move(item), row.metrics, summary);
  });
}

Json launch_group(const LaunchGroup& group) {
  Json item = launch_group_json(group);
  item["waves"] = group.waves();
  return item;
}

Json spans(const Summary& summary, const std::vector<JobRow>& rows) {
  return rows_with_metrics(summary, rows, [&](const JobRow& row) -> Json {
    const Durations& durations = row.timing.durations;
    const auto if_known = [&](double seconds) {
      return durations.empty() ? Json() : Json(seconds);
    };
    Json item{{"name", row.label},
              {"kind", &rows == &summary.section_rows ? "section" : kind_name(row.kind)},
              {"calls", row.timing.calls},
              {"seconds", row.timing.seconds},
              {"min", if_known(durations.shortest())},
              {"p50", if_known(durations.percentile(0.5))},
              {"p99", if_known(durations.percentile(0.99))},
              {"max", if_known(durations.longest())},
              {"rank_seconds", spread(row.rank_seconds, summary.has_spreads())},
              {"histogram", histogram(durations)}};
    if (const std::optional<double> efficiency = thread_efficiency(row))
      item["thread_efficiency"] = *efficiency;
    if (const std::optional<KernelLimits> limits = summary.limits_of(row))
      item["limits"] = limits_json(*limits);
    if (!row.shapes.all().empty())
      item["launch_shapes"] = array_of(row.shapes.longest_first(), launch_group);
    return item;
  });
}

Json tree(const Summary& summary, NameList& names) {
  const std::vector<MetricValues> within = metrics_within(summary.tree);
  std::size_t index = 0;
  return array_of(summary.flame_tree(), [&](const CallNode& node) {
    Json item{{"parent", node.parent},
              {"kind", kind_name(node.kind)},
              {"name_index", names.add(node.label)},
              {"calls", node.timing.calls},
              {"seconds", node.timing.seconds}};
    if (summary.is_device_timed()) item["host_seconds"] = summary.tree[index].timing.seconds;
    if (node.bytes() > 0) item["bytes"] = node.bytes();
    return with_metrics(std::move(item), within[index++], summary);
  });
}

Json totals(const Summary& summary, const Totals& all) {
  const auto sum = [](Timing first, const Timing& second) -> Json {
    first += second;
    return {{"calls", first.calls}, {"seconds", first.seconds}};
  };
  const auto moved = [&](const Timing& timing, std::uint64_t bytes) {
    Json item = sum(timing, {});
    item["bytes"] = bytes;
    return item;
  };
  return {{"launches", all.launches},
          {"copies", sum(all.copies, all.fills)},
          {"fences", sum(all.application_fences, all.kokkos_fences)},
          {"deep_copies", moved(all.copies, all.copied_bytes)},
          {"fills", moved(all.fills, all.filled_bytes)},
          {"application_fences", sum(all.application_fences, {})},
          {"kokkos_fences", sum(all.kokkos_fences, {})},
          {"leaked_bytes", summary.is_cut() ? Json() : Json(all.leaked_bytes)},
          {"leaked_allocations", summary.is_cut() ? Json() : Json(all.leaked_allocations)}};
}

Json copy(const CopyRow& row) {
  return {{"name", row.name()},
          {"from", row.from},
          {"to", row.to},
          {"from_space", row.from_space},
          {"to_space", row.to_space},
          {"fill", row.fill},
          {"calls", row.all.calls},
          {"bytes", row.bytes},
          {"seconds", row.all.seconds},
          {"gpu_seconds", row.gpu_seconds()},
          {"pageable_bytes", amount_json(row.metrics[metric::pageable_bytes])},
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

Json leak(const LeakRow& row) {
  return {{"name", row.view},
          {"space", row.space},
          {"bytes", row.leaked.bytes},
          {"allocations", row.leaked.allocations}};
}

Json leak_total(const Leak& sum) {
  return {{"bytes", sum.bytes}, {"allocations", sum.allocations}};
}

Json space(const MemoryRow& row, const Summary& summary) {
  Leak on_this_rank;
  for (const ViewBytes& view : row.space.leaked) on_this_rank += {view.allocations, view.bytes};
  Leak on_all_ranks;
  for (const LeakRow& view : summary.leak_rows) {
    if (view.space == row.space.name) on_all_ranks += view.leaked;
  }
  return {{"space", row.space.name},
          {"rank", row.rank},
          {"peak_bytes", row.space.peak_bytes},
          {"peak_seconds", row.space.peak_seconds},
          {"peak_regions", row.space.peak_regions},
          {"at_peak", array_of(row.space.at_peak, view_bytes)},
          {"leaked", array_of(row.space.leaked, view_bytes)},
          {"leaked_on_rank", leak_total(on_this_rank)},
          {"leaked_on_all_ranks", leak_total(on_all_ranks)},
          {"timeline", timeline_json(row.space)}};
}

Json host_function(const JobRow& row) {
  return {{"name", row.label}, {"seconds", row.timing.seconds}};
}

Json view(const std::pair<const std::string, ViewRow>& entry, const Summary& summary) {
  const auto& [name, row] = entry;
  return {{"name", name},
          {"allocations", row.use.allocations},
          {"bytes", row.use.bytes},
          {"leaked_bytes", row.leaked.bytes},
          {"leaked_allocations", row.leaked.allocations},
          {"initialization_seconds", row.use.initialization_seconds},
          {"destruction_seconds", row.use.destruction_seconds},
          {"sites", sites_json(summary.site_names.rows(row.use.sites))}};
}

Json file(const RankRow& row) {
  return {{"path", row.source},
          {"rank", row.rank},
          {"seconds", row.seconds},
          {"kernel_seconds", row.kernel_seconds}};
}

/// A GPU's times are sums over only the ranks that used it, which need not be all.
Json gpus(const DeviceUse& devices) {
  Json items = gpu_items(devices);
  auto item = items.begin();
  for (const auto& [number, gpu] : devices.gpus) {
    const auto ranks = static_cast<double>(gpu.ranks);
    (*item)["mean_busy_seconds"] = ratio(gpu.busy_seconds, ranks);
    auto stream_item = (*item++)["streams"].begin();
    for (const auto& [id, stream] : gpu.streams)
      (*stream_item++)["mean_seconds"] = ratio(stream.seconds, ranks);
  }
  return items;
}

/// For each row of the budget that was measured, if the files show how the ranks differ in it.
Json budget_spreads(const Summary& summary) {
  Json item = Json::object();
  if (!summary.detailed || !summary.has_budget_spreads || !summary.has_spreads()) return item;
  for (const BudgetRow row : budget_rows) {
    if (summary.is_measured(row))
      item[std::string(budget_key(row))] = spread(summary.budget.of(row));
  }
  return item;
}

/// Kokkos 3.4 puts a mangled name into the metadata.
std::string default_device(const Summary& summary) {
  const auto entry = summary.run.metadata.find(default_device_key);
  return entry == summary.run.metadata.end() ? "" : display_name(entry->second);
}

Json document(const Summary& summary, const std::vector<Finding>& findings) {
  const std::optional<int>& peak_rank = summary.process_peak_rank;
  const Totals all(summary);
  NameList names(summary);
  for (const Finding& row : findings) names.add(row.subject);
  Json nodes = tree(summary, names);
  Json whole{
      {"version", version},
      {"focus", summary.focus},
      {"window",
       summary.window ? Json{{"from", summary.window->from}, {"to", summary.window->to}} : Json()},
      {"complete", summary.complete},
      {"detailed", summary.detailed},
      {"finalized", summary.run.finalized},
      {"interrupted", array_of(summary.interrupted, interrupted_rank)},
      {"ranks", summary.rank_count()},
      {"seconds", summary.run_seconds.max},
      {"timing", method_name(summary.timing)},
      {"timings", timing_items(summary.ranks_by_timing)},
      {"mixes_runs", summary.mixes_runs},
      {"lacks_ranks", summary.lacks_ranks},
      {"warnings", summary.warnings},
      {"command", summary.run.command},
      {"metadata", summary.run.metadata},
      {"default_device", default_device(summary)},
      {"hardware", hardware_json(summary.hardware)},
      {"own_seconds", summary.detailed ? Json(summary.per_rank(summary.own_seconds)) : Json()},
      {"core_wait_seconds", summary.per_rank(summary.accounting.core_wait_seconds)},
      {"rank_seconds", spread(summary.run_seconds, summary.has_run_spread())},
      {"budget", budget_json(summary)},
      {"budget_spreads", budget_spreads(summary)},
      {"gpu_budget", gpu_budget_json(summary)},
      {"in_kernels", spread(summary.kernel_seconds, summary.has_spreads())},
      {"outside_kernels", summary.has_time_outside_kernels()
                              ? spread(summary.seconds_outside_kernels, summary.has_spreads())
                              : Json()},
      {"launch_seconds", all.launch_seconds},
      {"totals", with_metrics(totals(summary, all), summary.metric_totals, summary)},
      {"metrics", array_of(summary.metrics.custom_rows(), metric_item)},
      {"gpus", gpus(summary.devices)},
      {"kernels", spans(summary, summary.kernels)},
      {"regions", spans(summary, summary.regions)},
      {"sections", spans(summary, summary.section_rows)},
      {"mpi_calls", spans(summary, summary.mpi_calls)},
      {"host_functions", array_of(summary.host_functions, host_function)},
      {"copies", rows_with_metrics(summary, summary.copies, copy)},
      {"fences", rows_with_metrics(summary, summary.fences, fence)},
      {"process_peak_bytes", summary.process_peak_bytes()},
      {"process_peak_rank", peak_rank ? Json(*peak_rank) : Json()},
      {"memory", array_of(summary.memory, [&](const auto& row) { return space(row, summary); })},
      {"leaks", array_of(summary.leak_rows, leak)},
      {"views",
       array_of(summary.view_rows, [&](const auto& entry) { return view(entry, summary); })},
      {"dual_views", array_of(summary.dual_views, dual_view_item)},
      {"files", array_of(summary.ranks, file)},
      {"findings", findings_json(summary, findings)},
      {"over_time", over_time_json(summary)},
      {"tree", std::move(nodes)},
      {"names", names.to_json()}};
  add_hardware_use(whole, summary);
  return whole;
}

void make_strings_printable(Json& value) {
  if (value.is_string()) value = printable(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (Json& child : value) make_strings_printable(child);
}

/// The same document for the HTML page: on one line and without `interrupted`. JSON cannot hold
/// bytes that are not UTF-8, which the page shows as `\xff`, so its strings are made `printable`.
std::string page_json(const Summary& summary, const std::vector<Finding>& findings) {
  Json data = document(summary, findings);
  data.erase("interrupted");  // A kilobyte for each rank, which the warnings sum up.
  Json& metadata = data["metadata"] = Json::object();  // Its keys too are the user's text.
  for (const auto& [key, value] : summary.run.metadata) metadata[printable(key)] = value;
  make_strings_printable(data);
  std::size_t index = 0;  // An id is never shown, and must go on matching the rows' keys.
  for (const MetricRow& row : summary.metrics.custom_rows())
    data["metrics"][index++]["id"] = row.id;
  // `printable` lets through a few sequences that are not strictly UTF-8.
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the list knows its length.
constexpr char page_bytes[] = {
#include "page_bytes.inc"
};

}  // namespace
}  // namespace report_json

std::string to_report_json(const Summary& summary, const std::vector<Finding>& findings) {
  constexpr bool only_ascii = true;  // A terminal also obeys some controls beyond ASCII.
  return report_json::document(summary, findings)
             .dump(1, ' ', only_ascii, report_json::Json::error_handler_t::replace) +
         '\n';
}

std::string to_html(const Summary& summary, const std::vector<Finding>& findings) {
  constexpr std::string_view placeholder = "{\"placeholder\": true}";
  std::string data;
  // Only a `<` can end a script element or start a comment in it, and JSON has one only in strings.
  for (const char& byte : report_json::page_json(summary, findings))
    data += byte == '<' ? "\\u003c" : std::string_view(&byte, 1);
  std::string page(report_json::page_bytes, sizeof report_json::page_bytes);
  return page.replace(page.find(placeholder), placeholder.size(), data);
}

}  // namespace kp
