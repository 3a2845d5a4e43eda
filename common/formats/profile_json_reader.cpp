#include <algorithm>

#include "formats/code_json.hpp"
#include "formats/counters_json.hpp"
#include "formats/hardware_json.hpp"
#include "formats/json_input.hpp"
#include "formats/profile_json.hpp"
#include "formats/series_text.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {
namespace json_input {
namespace {

/// Well over what a run records. Code that walks a tree may recurse this deep.
constexpr std::size_t deepest_tree = 2000;

template <class Read>
auto list_at(const Json& object, const char* key, Read read) {
  std::vector<decltype(read(object))> list;
  for (const Json& item : array_at(object, key)) list.push_back(read(item));
  return list;
}

int rank_at(const Json& object, const char* key) { return count_as<int>(object, key); }

Timing read_timing(const Json& item) {
  Timing timing{calls_at(item, "calls"), seconds_at(item, "seconds")};
  if (!item.contains("histogram")) return timing;
  timing.durations.include(seconds_at(item, "min"), seconds_at(item, "max"));
  const Json& histogram = array_at(item, "histogram");
  timing.durations.reserve(std::min<std::size_t>(histogram.length(), Durations::last_bucket));
  for (const Json& pair : histogram) {
    const std::uint64_t bucket = count_in(pair.at(0), "histogram");
    if (bucket > Durations::last_bucket) throw FormatError("a histogram has an impossible bucket");
    timing.durations.add({static_cast<int>(bucket), count_in(pair.at(1), "histogram")});
  }
  return timing;
}

MetricTable read_metric_table(const Json& items) {
  constexpr std::size_t most_metrics = 256;  // Each is a column in every row of a report.
  if (items.length() > most_metrics)
    throw FormatError("the profile has over " + std::to_string(most_metrics) + " metrics");
  MetricTable table;
  for (const Json& item : items) {
    const std::string id = text_at(item, "id");
    if (id.empty()) throw FormatError("a metric has an empty id");
    if (table.find(id) != nullptr)
      throw FormatError("the metric " + in_quotes(id) + " is built in, or is listed twice");
    table.add({id, text_at(item, "title"), text_at(item, "unit"),
               enum_named(text_at(item, "merge"), Merge::max, [](Merge merge) {
                 return merge_names.at(static_cast<std::size_t>(merge));
               })});
  }
  return table;
}

Amount read_amount(const Json& value, const MetricRow& row) {
  constexpr double highest = 1e30;  // No sum of such values is infinite.
  if (row.is_built_in()) {
    if (row.unit == "seconds") return seconds_in(value, row.id.c_str());
    return count_in(value, row.id.c_str());
  }
  if (const std::optional<std::uint64_t> count = value.count()) return *count;
  const double amount = value.is(Json::Type::number) ? value.number() : -1;
  if (amount < 0 || amount > highest)
    throw FormatError("the metric " + in_quotes(row.id) + " has what is not a possible value");
  return amount;
}

/// A built-in metric has its own key in the node. The others are in the node's "metrics".
MetricValues read_metrics(const Json& item, const MetricTable& table) {
  MetricValues values;
  for (std::size_t index = 0; index < metric::built_in_rows; ++index) {
    const MetricRow& row = table.rows()[index];
    if (const Json* value = item.find(row.id)) values.add(row.key, read_amount(*value, row));
  }
  if (!item.contains("metrics")) return values;
  const Json& custom = item.at("metrics");
  check(custom.is(Json::Type::object), "metrics", "an object");
  for (const Json& value : custom) {
    const std::string id(value.key());
    const MetricRow* row = table.find(id);
    if (row == nullptr || row->is_built_in())
      throw FormatError("the metric " + in_quotes(id) + " is not in the profile's table");
    values.add(row->key, read_amount(value, *row));
  }
  return values;
}

/// A quantity that a later release adds is skipped.
Slices read_slices(const Json& item, int level) {
  std::vector<Slices::Series> all;
  if (const Json* texts = item.find("slices")) {
    all.reserve(std::min(sliced_names.size(), texts->as(Json::Type::object).length()));
    for (std::size_t quantity = 0; quantity < sliced_names.size(); ++quantity) {
      const Json* text = texts->find(sliced_names.at(quantity));
      if (text == nullptr) continue;
      all.push_back(from_series_text(static_cast<Sliced>(quantity), text->string_view()));
      if (all.back().amounts.empty()) all.pop_back();
    }
  }
  return {level, std::move(all)};
}

CallNode read_node(const Json& item, const Measurements& profile, Kind last_kind) {
  CallNode node;
  node.parent = count_at(item, "parent");
  node.kind = kind_at(item, last_kind);
  node.timing = read_timing(item);
  node.metrics = read_metrics(item, profile.metrics);
  node.sites = read_sites(item);
  node.shapes = read_launch_shapes(item);
  node.slices = read_slices(item, profile.tree[0].slices.level());
  node.set_work_seconds(node.timing.seconds);
  node.waste = enum_named(optional_text_at(item, "waste"), Waste::idle_fence, [](Waste waste) {
    return waste_names.at(static_cast<std::size_t>(waste));
  });
  if (node.kind == Kind::copy) {
    CopyRoute{text_at(item, "to_space"), text_at(item, "from_space"), text_at(item, "to"),
              text_at(item, "from")}
        .encode(node.label);
    count_at(item, "bytes");  // Only a copy must have this key.
  } else if (node.kind == Kind::fence) {
    FenceName{text_at(item, "name"), optional_text_at(item, "kernel")}.encode(node.label);
  } else {
    node.label = text_at(item, "name");
  }
  return node;
}

/// Returns the level of the slices.
int read_accounting(const Json& item, Accounting& accounting) {
  const auto ranks_at = [&](const char* key) { return count_as<std::uint32_t>(item, key); };
  accounting = {ranks_at("with_mpi"),
                ranks_at("with_blocked"),
                ranks_at("with_samples"),
                ranks_at("with_slices"),
                seconds_at(item, "sample_seconds"),
                seconds_at(item, "core_wait_seconds")};
  const double slice_seconds = seconds_at(item, "slice_seconds");
  const int level = Slices::level_for(slice_seconds * (Slices::most - 1));
  check(Slices::seconds_at_level(level) == slice_seconds, "slice_seconds", "a power of two");
  return level;
}

void read_tree(const Json& document, Measurements& profile) {
  CallTree& tree = profile.tree;
  const Json* accounting = document.find("accounting");
  const int level = accounting != nullptr ? read_accounting(*accounting, profile.accounting) : 0;
  tree[0].slices.coarsen(level);
  if (const Json* root = document.find("root")) {
    tree[0].metrics = read_metrics(*root, profile.metrics);
    tree[0].slices = read_slices(*root, level);
  }
  std::vector<std::size_t> depths{0};
  for (const Json& item : array_at(document, "tree")) {
    CallNode node = read_node(item, profile, Kind::external);
    if (count_at(item, "id") != tree.size() || node.parent >= tree.size()) {
      throw FormatError("node " + std::to_string(tree.size()) + " of the tree is out of order");
    }
    depths.push_back(depths[node.parent] + 1);
    if (depths.back() > deepest_tree)
      throw FormatError("the tree is over " + std::to_string(deepest_tree) + " deep");
    tree.push_back(std::move(node));
  }
  if (!document.contains("leaves")) return;
  for (const Json& item : array_at(document, "leaves")) {
    const CallNode& leaf = tree.emplace_back(read_node(item, profile, Kind::blocked));
    check(is_host_leaf(leaf.kind) && leaf.parent < depths.size(), "leaves",
          "a list of the tree's leaves");
  }
}

ViewBytes read_view_bytes(const Json& item) {
  return {text_at(item, "name"), count_at(item, "allocations"), count_at(item, "bytes")};
}

MemoryPoint read_point(const Json& pair) {
  return {seconds_in(pair.at(0), "timeline"), count_in(pair.at(1), "timeline")};
}

MemorySpace read_space(const Json& item) {
  return {text_at(item, "space"),
          count_at(item, "peak_bytes"),
          seconds_at(item, "peak_seconds"),
          item.at("peak_regions").strings(),
          list_at(item, "at_peak", read_view_bytes),
          list_at(item, "leaked", read_view_bytes),
          list_at(item, "timeline", read_point)};
}

DeviceUse read_devices(const Json& document) {
  DeviceUse use{seconds_at(document, "gpu_busy_seconds"), {}};
  if (document.contains("gpu_kernel_seconds"))
    use.kernel_seconds = seconds_at(document, "gpu_kernel_seconds");
  for (const Json& item : array_at(document, "gpus")) {
    GpuUse& gpu = use.gpus[count_as<std::uint32_t>(item, "gpu")];
    gpu.ranks = count_at(item, "ranks");
    gpu.busy_seconds = seconds_at(item, "busy_seconds");
    for (const Json& stream : array_at(item, "streams")) {
      gpu.streams[count_as<std::uint32_t>(stream, "stream")] = {count_at(stream, "operations"),
                                                                seconds_at(stream, "seconds")};
    }
  }
  return use;
}

RunInfo read_run(const Json& item) {
  RunInfo run;
  run.host = text_at(item, "host");
  run.pid = count_as<std::int64_t>(item, "pid");
  run.rank = rank_at(item, "rank");
  run.job_ranks = rank_at(item, "job_ranks");
  run.command = item.at("command").strings();
  run.started = seconds_at(item, "started");
  run.finalized = item.at("finalized").boolean();
  for (const Json& value : item.at("metadata").as(Json::Type::object))
    run.metadata[std::string(value.key())] = value.string();
  return run;
}

OpenWork read_open_work(const Json& item) {
  return {count_at(item, "thread"), kind_at(item, Kind::mpi), text_at(item, "name"),
          seconds_at(item, "seconds")};
}

Interruption read_interruption(const Json& item) {
  Interruption interruption{text_at(item, "cause"), list_at(item, "open", read_open_work)};
  if (!item.contains("open_mpi_calls")) return interruption;
  std::vector<OpenWork>& open = interruption.open;
  for (const Json& call : array_at(item, "open_mpi_calls")) open.push_back(read_open_work(call));
  std::stable_sort(open.begin(), open.end(),
                   [](const OpenWork& a, const OpenWork& b) { return a.thread < b.thread; });
  return interruption;
}

ViewUse read_view_use(const Json& item) {
  ViewUse use{count_at(item, "allocations"),
              count_at(item, "reallocations"),
              count_at(item, "bytes"),
              count_at(item, "initializations"),
              seconds_at(item, "initialization_seconds"),
              seconds_at(item, "destruction_seconds"),
              read_sites(item)};
  if (!item.contains("fresh_bytes")) return use;
  use.fresh_bytes = count_at(item, "fresh_bytes");
  use.page_fault_seconds = seconds_at(item, "page_fault_seconds");
  use.allocator_seconds = seconds_at(item, "allocator_seconds");
  return use;
}

/// Names that were not UTF-8 can have become equal, so rows of one name are added up.
void read_named_rows(const Json& document, Measurements& profile) {
  for (const Json& item : array_at(document, "sections"))
    profile.sections[text_at(item, "name")] += read_timing(item);
  for (const Json& item : array_at(document, "views"))
    profile.views[text_at(item, "name")] += read_view_use(item);
  for (const Json& item : array_at(document, "dual_views")) {
    profile.dual_views[text_at(item, "name")] +=
        {count_at(item, "syncs_to_device"), count_at(item, "syncs_to_host"),
         count_at(item, "modifications")};
  }
}

Spread read_spread(const Json& item) {
  return {static_cast<std::size_t>(rank_at(item, "ranks")), seconds_at(item, "min"),
          seconds_at(item, "sum"), seconds_at(item, "max"), rank_at(item, "slowest")};
}

template <Kind last_kind>
JobRow read_job_row(const Json& item) {
  return {{kind_at(item, last_kind), text_at(item, "name"), read_timing(item)},
          read_spread(item.at("spread")),
          item.at("is_type_name").boolean()};
}

RepairNote read_repair(const Json& item) {
  return {text_at(item, "id"), count_at(item, "count"), text_at(item, "message")};
}

SomeRanks read_some_ranks(const Json& item) {
  return {static_cast<std::size_t>(rank_at(item, "ranks")), rank_at(item, "rank")};
}

TimingMethod read_method(const Json& object) {
  return enum_named(text_at(object, "timing"), TimingMethod::unknown, method_name);
}

void read_measurements(const Json& document, Measurements& profile) {
  profile.complete = document.at("complete").boolean();
  if (const Json* item = document.find("interruption"))
    profile.interruption = read_interruption(*item);
  profile.seconds = seconds_at(document, "seconds");
  profile.timing = read_method(document);
  profile.process_peak_kb = count_at(document, "process_peak_kb");
  profile.run = read_run(document.at("run"));
  if (document.contains("metrics"))
    profile.metrics = read_metric_table(array_at(document, "metrics"));
  read_tree(document, profile);
  if (const Json* cost = document.find("callback_cost")) {
    profile.accounting.callback_cost = {calls_at(*cost, "fences"), calls_at(*cost, "callbacks"),
                                        seconds_at(*cost, "seconds")};
  }
  profile.hardware = read_hardware(document);
  profile.code = read_code_table(document);
  if (document.contains("gpus")) profile.devices = read_devices(document);
  if (const Json* item = document.find("gpu_estimates")) {
    profile.gpu_bursts = {calls_at(*item, "bursts"), seconds_at(*item, "burst_seconds"),
                          seconds_at(*item, "run_seconds")};
    profile.devices.busy_margin_seconds = seconds_at(*item, "busy_margin_seconds");
  }
  profile.gpu_counts = read_gpu_counts(document);
  profile.energy = read_energy(document);
  read_named_rows(document, profile);
}

Profile read_process(const Json& document) {
  Profile profile;
  read_measurements(document, profile);
  profile.memory = list_at(document, "memory", read_space);
  profile.repairs = list_at(document, "repairs", read_repair);
  return profile;
}

JobProfile read_job(const Json& document) {
  JobProfile job;
  read_measurements(document, job);
  const Json& merged = document.at("merged");
  job.run_seconds = read_spread(merged.at("run"));
  job.kernel_seconds = read_spread(merged.at("in_kernels"));
  job.seconds_outside_kernels = read_spread(merged.at("outside_kernels"));
  for (const Json& item : array_at(document, "merged_ranks")) {
    job.ranks.push_back({rank_at(item, "rank"), text_at(item, "process"),
                         seconds_at(item, "seconds"), seconds_at(item, "kernel_seconds")});
  }
  if (job.ranks.empty() || job.ranks.size() > job.rank_count())
    throw FormatError("the list of ranks does not fit their number");
  job.span_rows = list_at(document, "merged_spans", read_job_row<Kind::external>);
  job.section_rows = list_at(document, "merged_sections", read_job_row<Kind::external>);
  if (const Json* budget = merged.find("budget")) {
    for (const BudgetRow row : budget_rows)
      job.budget.of(row) = read_spread(budget->at(budget_key(row)));
    job.seconds_outside_mpi = read_spread(merged.at("outside_mpi"));
    job.leaf_rows = list_at(document, "merged_leaves", read_job_row<Kind::function>);
  }
  for (const Json& item : array_at(document, "merged_leaks")) {
    const std::string space = item.contains("space") ? text_at(item, "space") : "";
    job.leaks[{text_at(item, "name"), space}] +=
        {count_at(item, "allocations"), count_at(item, "bytes")};
  }
  for (const Json& item : array_at(document, "memory"))
    job.memory.push_back({rank_at(item, "rank"), read_space(item)});
  for (const Json& item : array_at(document, "repairs"))
    job.repairs.push_back({read_some_ranks(item), read_repair(item)});
  if (merged.contains("process_peak_rank"))
    job.process_peak_rank = rank_at(merged, "process_peak_rank");
  if (merged.contains("timings")) {
    for (const Json& item : array_at(merged, "timings"))
      job.ranks_by_timing[read_method(item)] = read_some_ranks(item);
  } else {
    job.ranks_by_timing[job.timing] = {job.rank_count(), job.run.rank};
  }
  return job;
}

std::optional<StoredProfile> read_profile_document(const Json& document) {
  if (!document.has_string("format", profile_format_name)) return std::nullopt;
  const std::uint64_t version = count_at(document, "version");
  if (version > profile_format_version) {
    throw FormatError("this profile is from a newer kp: its format has version " +
                      std::to_string(version) + ", and this kp reads up to " +
                      std::to_string(profile_format_version));
  }
  if (document.contains("merged")) return read_job(document);
  return read_process(document);
}

}  // namespace
}  // namespace json_input

std::optional<StoredProfile> read_stored_profile(std::string_view text) {
  return json_input::parse_and(text, "a whole profile", json_input::read_profile_document);
}

}  // namespace kp
