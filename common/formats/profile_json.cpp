#include "formats/profile_json.hpp"

#include <type_traits>
#include <utility>

#include "formats/code_json.hpp"
#include "formats/counters_json.hpp"
#include "formats/hardware_json.hpp"
#include "formats/series_text.hpp"
#include "formats/shared_json.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

/// An object of the file. Histograms and slices are most of a profile, and would cost the
/// application milliseconds as JSON values, so those members are text already.
struct Row {
  Row(JsonValue object = {}) : item(std::move(object)) {}

  JsonValue item;
  std::string more_members;  ///< Each starts with a comma.
};

/// Writes the document a row at a time, one a line. A JSON tree of it all would take many times the
/// memory.
class ProfileWriter {
 public:
  explicit ProfileWriter(const TextSink& sink) : sink_(sink) {}

  void member(std::string_view key, const JsonValue& value) { row(key, value); }
  void row(std::string_view key, const Row& value) {
    start_member(key);
    append(value);
  }

  /// Leaves out a row that `convert` turns into null.
  template <class Rows, class Convert>
  void array(std::string_view key, const Rows& rows, Convert convert) {
    start_member(key);
    text_ += '[';
    for (const auto& row : rows) {
      const Row item = convert(row);
      if (item.item.is_null()) continue;
      text_ += text_.back() == '[' ? "\n  " : ",\n  ";
      if (text_.size() > most_bytes_held) sink_(std::exchange(text_, {}));
      append(item);
    }
    text_ += text_.back() == '[' ? "]" : "\n ]";
  }

  void finish() { sink_(text_.append("\n}\n")); }

 private:
  static constexpr std::size_t most_bytes_held = 1 << 20;

  void start_member(std::string_view key) {
    text_.append(text_.empty() ? "{\n \"" : ",\n \"").append(key).append("\": ");
  }

  void append(const Row& value) {
    text_ += value.item.dump(-1, ' ', false, JsonValue::error_handler_t::replace);
    if (value.more_members.empty()) return;
    text_.insert(text_.size() - 1, value.more_members, value.item.empty() ? 1 : 0);
  }

  const TextSink& sink_;
  std::string text_;
};

void add_timing(Row& row, const Timing& timing, double seconds) {
  JsonValue& item = row.item;
  item["calls"] = timing.calls;
  item["seconds"] = to_nanoseconds(seconds);
  if (timing.durations.empty()) return;
  item["min"] = to_nanoseconds(timing.durations.shortest());
  item["max"] = to_nanoseconds(timing.durations.longest());
  std::string& text = row.more_members.append(R"(,"histogram":[)");
  for (const auto bucket : timing.durations.buckets())
    text += '[' + std::to_string(bucket.index) + ',' + std::to_string(bucket.calls) + "],";
  text.back() = ']';
}

/// The first release gave the built-in metrics keys of their own. Others go into one object, where
/// no id can clash with a node's keys.
void add_metrics(JsonValue& item, const MetricValues& values, const MetricTable& table) {
  if (values.empty()) return;
  for (const MetricRow& row : table.rows()) {
    const JsonValue amount = amount_json(values[row.key]);
    if (amount != 0) (row.is_built_in() ? item : item["metrics"])[row.id] = amount;
  }
}

void add_slices(Row& row, const Slices& slices, SeriesDigits digits) {
  if (slices.empty()) return;
  std::string& text = row.more_members.append(R"(,"slices":{)");
  for (const Slices::Series& series : slices.series()) {
    text.append("\"").append(sliced_names.at(static_cast<std::size_t>(series.quantity)));
    text.append(R"(":")").append(to_series_text(series, digits)).append("\",");
  }
  text.back() = '}';
}

void add_node(Row& row, const Measurements& profile, std::size_t index) {
  JsonValue& item = row.item;
  const CallNode& node = profile.tree[index];
  item["kind"] = kind_name(node.kind);
  if (node.kind == Kind::copy) {
    const CopyRoute route = CopyRoute::of(node.label);
    item.update({{"to", route.to},
                 {"from", route.from},
                 {"to_space", route.to_space},
                 {"from_space", route.from_space},
                 {"fill", route.is_fill()},
                 {"bytes", 0}});
  } else if (node.kind == Kind::fence) {
    const FenceName name = FenceName::decode(node.label);
    item["name"] = name.label;
    item["origin"] = origin_name(fence_origin(profile.tree, index));
    if (!name.kernel.empty()) item["kernel"] = name.kernel;
  } else {
    item["name"] = node.label;
  }
  if (node.waste != Waste::none)
    item["waste"] = waste_names.at(static_cast<std::size_t>(node.waste));
  add_timing(row, node.timing, node.work_seconds());
  add_metrics(item, node.metrics, profile.metrics);
  add_sites(item, node.sites);
  if (!node.shapes.all().empty())
    item["launch_shapes"] = array_of(node.shapes.all(), launch_group_json);
}

/// The first release rejects a kind that it does not know, and ignores such a key. So the host's
/// leaves have a list of their own.
void write_tree(ProfileWriter& writer, const Measurements& profile, SeriesDigits digits) {
  const CallTree& tree = profile.tree;
  if (const std::vector<MetricRow> rows = profile.metrics.custom_rows(); !rows.empty())
    writer.array("metrics", rows, metric_item);
  Row root(JsonValue::object());
  add_metrics(root.item, tree[0].metrics, profile.metrics);
  add_slices(root, tree[0].slices, digits);
  if (!root.item.empty() || !tree[0].slices.empty()) writer.row("root", root);

  std::vector<std::size_t> ids(tree.size());
  std::size_t last_id = 0;
  for (const bool of_leaves : {false, true}) {
    if (of_leaves && last_id + 1 == tree.size()) break;
    writer.array(of_leaves ? "leaves" : "tree", tree, [&](const CallNode& node) {
      const auto index = static_cast<std::size_t>(&node - tree.data());
      Row row;
      if (index == 0 || is_host_leaf(node.kind) != of_leaves) return row;
      if (!of_leaves) row.item["id"] = ids[index] = ++last_id;
      row.item["parent"] = ids[node.parent];
      add_node(row, profile, index);
      add_slices(row, node.slices, digits);
      return row;
    });
  }
}

void write_accounting(ProfileWriter& writer, const Measurements& profile) {
  const Accounting& ranks = profile.accounting;
  if (!ranks.has_any()) return;
  writer.member("accounting",
                {{"with_mpi", ranks.with_mpi},
                 {"with_blocked", ranks.with_blocked},
                 {"with_samples", ranks.with_samples},
                 {"with_slices", ranks.with_slices},
                 {"sample_seconds", ranks.sample_seconds},
                 {"core_wait_seconds", to_nanoseconds(ranks.core_wait_seconds)},
                 {"slice_seconds", Slices::seconds_at_level(profile.tree[0].slices.level())}});
  if (const CallbackCost& cost = ranks.callback_cost; cost.callbacks > 0) {
    writer.member("callback_cost", {{"fences", cost.fences},
                                    {"callbacks", cost.callbacks},
                                    {"seconds", to_nanoseconds(cost.seconds)}});
  }
}

/// Likewise, it would reject an open MPI call.
void write_interruption(ProfileWriter& writer, const Interruption& interruption) {
  Interruption of_kokkos{interruption.cause, {}};
  Interruption of_mpi;
  for (const OpenWork& work : interruption.open)
    (work.kind == Kind::mpi ? of_mpi : of_kokkos).open.push_back(work);
  JsonValue item = interruption_json(of_kokkos);
  if (!of_mpi.open.empty()) item["open_mpi_calls"] = interruption_json(of_mpi)["open"];
  writer.member("interruption", item);
}

JsonValue view_bytes_item(const ViewBytes& view) {
  return {{"name", view.name}, {"allocations", view.allocations}, {"bytes", view.bytes}};
}

JsonValue memory_item(const MemorySpace& space) {
  return {{"space", space.name},
          {"peak_bytes", space.peak_bytes},
          {"peak_seconds", to_nanoseconds(space.peak_seconds)},
          {"peak_regions", space.peak_regions},
          {"at_peak", array_of(space.at_peak, view_bytes_item)},
          {"leaked", array_of(space.leaked, view_bytes_item)},
          {"timeline", timeline_json(space)}};
}

JsonValue memory_item(const MemoryRow& row) {
  JsonValue item = memory_item(row.space);
  item["rank"] = row.rank;
  return item;
}

JsonValue repair_item(const RepairNote& note) {
  return {{"id", note.id}, {"count", note.count}, {"message", note.message}};
}

JsonValue repair_item(const RepairRow& row) {
  JsonValue item = repair_item(row.note);
  item.update({{"rank", row.ranks.lowest}, {"ranks", row.ranks.count}});
  return item;
}

void write_named_rows(ProfileWriter& writer, const Measurements& profile) {
  writer.array("sections", profile.sections, [](const auto& section) {
    Row row(JsonValue{{"name", section.first}});
    add_timing(row, section.second, section.second.seconds);
    return row;
  });
  writer.array("views", profile.views, [](const auto& view) -> JsonValue {
    const auto& [name, use] = view;
    JsonValue item{{"name", name},
                   {"allocations", use.allocations},
                   {"reallocations", use.reallocations},
                   {"bytes", use.bytes},
                   {"initializations", use.initializations},
                   {"initialization_seconds", to_nanoseconds(use.initialization_seconds)},
                   {"destruction_seconds", to_nanoseconds(use.destruction_seconds)}};
    if (use.fresh_bytes > 0 ||
        to_nanoseconds(std::max(use.page_fault_seconds, use.allocator_seconds)) > 0) {
      item.update({{"fresh_bytes", use.fresh_bytes},
                   {"page_fault_seconds", to_nanoseconds(use.page_fault_seconds)},
                   {"allocator_seconds", to_nanoseconds(use.allocator_seconds)}});
    }
    add_sites(item, use.sites);
    return item;
  });
  writer.array("dual_views", profile.dual_views, dual_view_item);
}

JsonValue spread_item(const Spread& spread) {
  return {{"ranks", spread.ranks},
          {"min", to_nanoseconds(spread.min)},
          {"sum", to_nanoseconds(spread.sum)},
          {"max", to_nanoseconds(spread.max)},
          {"slowest", spread.slowest}};
}

Row job_row_item(const JobRow& row) {
  Row item(JsonValue{{"kind", kind_name(row.kind)},
                     {"name", row.label},
                     {"is_type_name", row.is_type_name},
                     {"spread", spread_item(row.rank_seconds)}});
  add_timing(item, row.timing, row.timing.seconds);
  return item;
}

void write_merged_keys(ProfileWriter& writer, const JobProfile& job) {
  JsonValue merged{{"run", spread_item(job.run_seconds)},
                   {"in_kernels", spread_item(job.kernel_seconds)},
                   {"outside_kernels", spread_item(job.seconds_outside_kernels)}};
  const bool has_budget = job.seconds_outside_mpi.ranks > 0;
  if (has_budget) {
    for (const BudgetRow row : budget_rows)
      merged["budget"][std::string(budget_key(row))] = spread_item(job.budget.of(row));
    merged["outside_mpi"] = spread_item(job.seconds_outside_mpi);
  }
  if (job.process_peak_rank) merged["process_peak_rank"] = *job.process_peak_rank;
  if (job.ranks_by_timing.size() > 1) merged["timings"] = timing_items(job.ranks_by_timing);
  writer.member("merged", merged);
  writer.array("merged_ranks", job.ranks, [](const RankRow& row) -> JsonValue {
    return {{"rank", row.rank},
            {"process", row.source},
            {"seconds", to_nanoseconds(row.seconds)},
            {"kernel_seconds", to_nanoseconds(row.kernel_seconds)}};
  });
  writer.array("merged_spans", job.span_rows, job_row_item);
  writer.array("merged_sections", job.section_rows, job_row_item);
  if (has_budget) writer.array("merged_leaves", job.leaf_rows, job_row_item);
  writer.array("merged_leaks", job.leaks, [](const auto& leak) {
    const auto& [view, space] = leak.first;
    JsonValue item = view_bytes_item({view, leak.second.allocations, leak.second.bytes});
    if (!space.empty()) item["space"] = space;
    return item;
  });
}

/// The keys that both a `Profile` and a `JobProfile` have.
template <class ProcessOrJob>
ProfileWriter with_common_keys(const ProcessOrJob& profile, const TextSink& sink) {
  const RunInfo& run = profile.run;
  ProfileWriter writer(sink);
  writer.member("format", profile_format_name);
  writer.member("version", profile_format_version);
  writer.member("complete", profile.complete);
  if (!profile.complete) write_interruption(writer, profile.interruption);
  writer.member("seconds", to_nanoseconds(profile.seconds));
  writer.member("timing", method_name(profile.timing));
  writer.member("process_peak_kb", profile.process_peak_kb);
  writer.member("run", {{"host", run.host},
                        {"pid", run.pid},
                        {"rank", run.rank},
                        {"job_ranks", run.job_ranks},
                        {"command", run.command},
                        {"started", run.started},
                        {"finalized", run.finalized},
                        {"metadata", run.metadata}});
  if (profile.hardware.cores > 0 || !profile.hardware.gpus.empty())
    writer.member("hardware", hardware_json(profile.hardware));
  write_accounting(writer, profile);
  write_tree(writer, profile,
             std::is_same_v<ProcessOrJob, Profile> ? SeriesDigits::four : SeriesDigits::exact);
  if (!profile.devices.gpus.empty()) {
    writer.member("gpu_busy_seconds", to_nanoseconds(profile.devices.busy_seconds));
    if (const auto& seconds = profile.devices.kernel_seconds)
      writer.member("gpu_kernel_seconds", to_nanoseconds(*seconds));
    writer.member("gpus", gpu_items(profile.devices));
  }
  if (profile.has_gpu_estimates()) writer.member("gpu_estimates", gpu_estimates_json(profile));
  if (!profile.gpu_counts.empty())
    writer.array("gpu_counters", profile.gpu_counts, gpu_counts_item);
  if (profile.energy.ranks > 0)
    writer.member("energy", energy_json(profile.energy, /*with_counters=*/true));
  writer.array("memory", profile.memory, [](const auto& space) { return memory_item(space); });
  write_named_rows(writer, profile);
  writer.array("repairs", profile.repairs, [](const auto& note) { return repair_item(note); });
  if (!profile.code.modules.empty()) writer.array("modules", profile.code.modules, module_item);
  if (!profile.code.lines.empty())
    writer.array("source_lines", profile.code.lines, source_lines_item);
  return writer;
}

template <class ProcessOrJob>
std::string whole_text(const ProcessOrJob& profile) {
  std::string text;
  write_profile_json(profile, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace

void write_profile_json(const Profile& profile, const TextSink& sink) {
  with_common_keys(profile, sink).finish();
}

void write_profile_json(const JobProfile& job, const TextSink& sink) {
  ProfileWriter writer = with_common_keys(job, sink);
  write_merged_keys(writer, job);
  writer.finish();
}

std::string to_profile_json(const Profile& profile) { return whole_text(profile); }
std::string to_profile_json(const JobProfile& job) { return whole_text(job); }

}  // namespace kp
