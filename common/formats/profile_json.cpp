#include "formats/profile_json.hpp"

#include <nlohmann/json.hpp>

#include "formats/shared_json.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/fence_label.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace {

using Item = nlohmann::ordered_json;

/// Writes the document a row at a time, one a line: as a whole it would take many times the memory.
class ProfileWriter {
 public:
  /// Room that stays unused takes no memory, while a string that grows is there twice.
  explicit ProfileWriter(std::size_t rows) { text_.reserve(rows * 320); }

  void member(std::string_view key, const Item& value) {
    start_member(key);
    append(value);
  }

  /// `write_rows` calls `row`.
  template <class WriteRows>
  void array(std::string_view key, WriteRows write_rows) {
    start_member(key);
    text_ += '[';
    write_rows();
    text_ += text_.back() == '[' ? "]" : "\n ]";
  }

  void row(const Item& value) {
    text_ += text_.back() == '[' ? "\n  " : ",\n  ";
    append(value);
  }

  std::string finish() { return std::move(text_) + "\n}\n"; }

 private:
  void start_member(std::string_view key) {
    text_.append(text_.empty() ? "{\n \"" : ",\n \"").append(key).append("\": ");
  }

  void append(const Item& value) {
    text_ += value.dump(-1, ' ', false, Item::error_handler_t::replace);
  }

  std::string text_;
};

void add_timing(Item& item, const Timing& timing, double seconds) {
  item["calls"] = timing.calls;
  item["seconds"] = to_nanoseconds(seconds);
  if (timing.durations.empty()) return;
  item["min"] = to_nanoseconds(timing.durations.shortest());
  item["max"] = to_nanoseconds(timing.durations.longest());
  Item& histogram = item["histogram"];
  for (const auto bucket : timing.durations.buckets())
    histogram.push_back(Item::array({bucket.index, bucket.calls}));
}

/// The first release gave the built-in metrics keys of their own. Others go into one object, where
/// no id can clash with a node's keys.
void add_metrics(Item& item, const MetricValues& values, const MetricTable& table) {
  if (values.empty()) return;
  for (const MetricRow& row : table.rows()) {
    const Item amount = amount_json(values[row.key]);
    if (amount != 0) (row.is_built_in() ? item : item["metrics"])[row.id] = amount;
  }
}

Item node_item(const Measurements& profile, std::size_t index) {
  const CallNode& node = profile.tree[index];
  Item item{{"id", index}, {"parent", node.parent}, {"kind", kind_name(node.kind)}};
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
  add_timing(item, node.timing, node.work_seconds());
  add_metrics(item, node.metrics, profile.metrics);
  return item;
}

Item view_bytes_items(const std::vector<ViewBytes>& views) {
  Item items = Item::array();
  for (const ViewBytes& view : views)
    items.push_back(
        {{"name", view.name}, {"allocations", view.allocations}, {"bytes", view.bytes}});
  return items;
}

Item memory_item(const MemorySpace& space) {
  Item timeline = Item::array();
  for (const MemoryPoint& point : space.timeline)
    timeline.push_back(Item::array({to_nanoseconds(point.seconds), point.bytes}));
  return {{"space", space.name},
          {"peak_bytes", space.peak_bytes},
          {"peak_seconds", to_nanoseconds(space.peak_seconds)},
          {"peak_regions", space.peak_regions},
          {"at_peak", view_bytes_items(space.at_peak)},
          {"leaked", view_bytes_items(space.leaked)},
          {"timeline", timeline}};
}

Item memory_item(const MemoryRow& row) {
  Item item = memory_item(row.space);
  item["rank"] = row.rank;
  return item;
}

Item repair_item(const RepairNote& note) {
  return {{"id", note.id}, {"count", note.count}, {"message", note.message}};
}

Item repair_item(const RepairRow& row) {
  Item item = repair_item(row.note);
  item.update({{"rank", row.ranks.lowest}, {"ranks", row.ranks.count}});
  return item;
}

void write_metric_table(ProfileWriter& writer, const Measurements& profile) {
  const std::vector<MetricRow> rows = profile.metrics.custom_rows();
  if (rows.empty()) return;
  writer.array("metrics", [&] {
    for (const MetricRow& row : rows) writer.row(metric_item(row));
  });
  Item root = Item::object();
  add_metrics(root, profile.tree[0].metrics, profile.metrics);
  writer.member("root", root);
}

void write_named_rows(ProfileWriter& writer, const Measurements& profile) {
  writer.array("sections", [&] {
    for (const auto& [name, timing] : profile.sections) {
      Item item{{"name", name}};
      add_timing(item, timing, timing.seconds);
      writer.row(item);
    }
  });
  writer.array("views", [&] {
    for (const auto& [name, use] : profile.views) {
      writer.row({{"name", name},
                  {"allocations", use.allocations},
                  {"reallocations", use.reallocations},
                  {"bytes", use.bytes},
                  {"initializations", use.initializations},
                  {"initialization_seconds", to_nanoseconds(use.initialization_seconds)},
                  {"destruction_seconds", to_nanoseconds(use.destruction_seconds)}});
    }
  });
  writer.array("dual_views", [&] {
    for (const auto& [name, use] : profile.dual_views) {
      writer.row({{"name", name},
                  {"syncs_to_device", use.syncs_to_device},
                  {"syncs_to_host", use.syncs_to_host},
                  {"modifications", use.modifications}});
    }
  });
}

Item spread_item(const Spread& spread) {
  return {{"ranks", spread.ranks},
          {"min", to_nanoseconds(spread.min)},
          {"sum", to_nanoseconds(spread.sum)},
          {"max", to_nanoseconds(spread.max)},
          {"slowest", spread.slowest}};
}

void write_job_rows(ProfileWriter& writer, std::string_view key, const std::vector<JobRow>& rows) {
  writer.array(key, [&] {
    for (const JobRow& row : rows) {
      Item item{{"kind", kind_name(row.kind)},
                {"name", row.label},
                {"is_type_name", row.is_type_name},
                {"spread", spread_item(row.rank_seconds)}};
      add_timing(item, row.timing, row.timing.seconds);
      writer.row(item);
    }
  });
}

void write_merged_keys(ProfileWriter& writer, const JobProfile& job) {
  Item merged{{"run", spread_item(job.run_seconds)},
              {"in_kernels", spread_item(job.kernel_seconds)},
              {"outside_kernels", spread_item(job.seconds_outside_kernels)}};
  if (job.process_peak_rank) merged["process_peak_rank"] = *job.process_peak_rank;
  if (job.ranks_by_timing.size() > 1) merged["timings"] = timing_items(job.ranks_by_timing);
  writer.member("merged", merged);
  writer.array("merged_ranks", [&] {
    for (const RankRow& row : job.ranks) {
      writer.row({{"rank", row.rank},
                  {"process", row.source},
                  {"seconds", to_nanoseconds(row.seconds)},
                  {"kernel_seconds", to_nanoseconds(row.kernel_seconds)}});
    }
  });
  write_job_rows(writer, "merged_spans", job.span_rows);
  write_job_rows(writer, "merged_sections", job.section_rows);
  writer.array("merged_leaks", [&] {
    for (const auto& [name, leak] : job.leaks)
      writer.row({{"name", name}, {"allocations", leak.allocations}, {"bytes", leak.bytes}});
  });
}

/// The keys that both a `Profile` and a `JobProfile` have.
template <class ProcessOrJob>
ProfileWriter with_common_keys(const ProcessOrJob& profile) {
  const RunInfo& run = profile.run;
  ProfileWriter writer(profile.tree.size());
  writer.member("format", profile_format_name);
  writer.member("version", profile_format_version);
  writer.member("complete", profile.complete);
  if (!profile.complete) writer.member("interruption", interruption_json(profile.interruption));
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
  write_metric_table(writer, profile);
  writer.array("tree", [&] {
    for (std::size_t index = 1; index < profile.tree.size(); ++index)
      writer.row(node_item(profile, index));
  });
  if (!profile.devices.gpus.empty()) {
    writer.member("gpu_busy_seconds", to_nanoseconds(profile.devices.busy_seconds));
    writer.member("gpus", gpu_items(profile.devices));
  }
  writer.array("memory", [&] {
    for (const auto& space : profile.memory) writer.row(memory_item(space));
  });
  write_named_rows(writer, profile);
  writer.array("repairs", [&] {
    for (const auto& repair : profile.repairs) writer.row(repair_item(repair));
  });
  return writer;
}

}  // namespace

std::string to_profile_json(const Profile& profile) { return with_common_keys(profile).finish(); }

std::string to_profile_json(const JobProfile& job) {
  ProfileWriter writer = with_common_keys(job);
  write_merged_keys(writer, job);
  return writer.finish();
}

}  // namespace kp
