#include "formats/profile_json.hpp"

#include <nlohmann/json.hpp>

#include "formats/device_json.hpp"
#include "formats/interruption_json.hpp"
#include "formats/timing_json.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/fence_label.hpp"
#include "model/nanoseconds.hpp"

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

void add_timing(Item& item, const Timing& timing) {
  item["calls"] = timing.calls;
  item["seconds"] = to_nanoseconds(timing.seconds);
  if (timing.durations.empty()) return;
  item["min"] = to_nanoseconds(timing.durations.shortest());
  item["max"] = to_nanoseconds(timing.durations.longest());
  Item& histogram = item["histogram"];
  for (const auto bucket : timing.durations.buckets())
    histogram.push_back(Item::array({bucket.index, bucket.calls}));
}

Item node_item(const CallTree& tree, std::size_t index) {
  const CallNode& node = tree[index];
  Item item{{"id", index}, {"parent", node.parent}, {"kind", kind_name(node.kind)}};
  if (node.kind == Kind::copy) {
    const CopyRoute route = CopyRoute::of(node.label);
    item.update({{"to", route.to},
                 {"from", route.from},
                 {"to_space", route.to_space},
                 {"from_space", route.from_space},
                 {"fill", route.is_fill()},
                 {"bytes", node.bytes}});
  } else if (node.kind == Kind::fence) {
    const FenceName name = FenceName::decode(node.label);
    item["name"] = name.label;
    item["origin"] = origin_name(fence_origin(tree, index));
    if (!name.kernel.empty()) item["kernel"] = name.kernel;
  } else {
    item["name"] = node.label;
  }
  if (node.waste != Waste::none)
    item["waste"] = waste_names.at(static_cast<std::size_t>(node.waste));
  add_timing(item, node.timing);
  for (const auto& [key, seconds] : {std::pair{"gpu_seconds", node.device.seconds},
                                     {"launch_seconds", node.device.launch_seconds}}) {
    if (to_nanoseconds(seconds) > 0) item[key] = to_nanoseconds(seconds);
  }
  return item;
}

Item view_bytes_items(const std::vector<ViewBytes>& views) {
  Item items = Item::array();
  for (const ViewBytes& view : views)
    items.push_back(
        {{"name", view.name}, {"allocations", view.allocations}, {"bytes", view.bytes}});
  return items;
}

Item space_item(const MemorySpace& space, const std::optional<MergedRanks>& merged) {
  Item timeline = Item::array();
  for (const MemoryPoint& point : space.timeline)
    timeline.push_back(Item::array({to_nanoseconds(point.seconds), point.bytes}));
  Item item{{"space", space.name},
            {"peak_bytes", space.peak_bytes},
            {"peak_seconds", to_nanoseconds(space.peak_seconds)},
            {"peak_regions", space.peak_regions},
            {"at_peak", view_bytes_items(space.at_peak)},
            {"leaked", view_bytes_items(space.leaked)},
            {"timeline", timeline}};
  if (merged) item["rank"] = merged->peak_ranks.at(space.name);
  return item;
}

void write_named_rows(ProfileWriter& writer, const Profile& profile) {
  writer.array("sections", [&] {
    for (const auto& [name, timing] : profile.sections) {
      Item item{{"name", name}};
      add_timing(item, timing);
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

void write_span_sums(ProfileWriter& writer, std::string_view key, const SpanSums& sums) {
  writer.array(key, [&] {
    for (const auto& [name, sum] : sums) {
      Item item{{"kind", kind_name(name.second)},
                {"name", name.first},
                {"is_type_name", sum.is_type_name},
                {"spread", spread_item(sum.spread)}};
      add_timing(item, sum.timing);
      writer.row(item);
    }
  });
}

void write_merged_ranks(ProfileWriter& writer, const MergedRanks& ranks) {
  Item merged{{"run", spread_item(ranks.run)},
              {"in_kernels", spread_item(ranks.in_kernels)},
              {"outside_kernels", spread_item(ranks.outside_kernels)}};
  if (ranks.process_peak_rank) merged["process_peak_rank"] = *ranks.process_peak_rank;
  if (ranks.timed.size() > 1) merged["timings"] = timing_items(ranks.timed);
  writer.member("merged", merged);
  writer.array("merged_ranks", [&] {
    for (const RankRow& row : ranks.listed) {
      writer.row({{"rank", row.rank},
                  {"process", row.source},
                  {"seconds", to_nanoseconds(row.seconds)},
                  {"kernel_seconds", to_nanoseconds(row.kernel_seconds)}});
    }
  });
  write_span_sums(writer, "merged_spans", ranks.spans);
  write_span_sums(writer, "merged_sections", ranks.sections);
  writer.array("merged_leaks", [&] {
    for (const auto& [name, leak] : ranks.leaks)
      writer.row({{"name", name}, {"allocations", leak.allocations}, {"bytes", leak.bytes}});
  });
}

Item repair_item(const RepairNote& repair, const std::optional<MergedRanks>& merged) {
  Item item{{"id", repair.id}, {"count", repair.count}, {"message", repair.message}};
  if (!merged) return item;
  const SomeRanks& ranks = merged->repaired.at(repair.id);
  item.update({{"rank", ranks.lowest}, {"ranks", ranks.count}});
  return item;
}

}  // namespace

std::string to_profile_json(const Profile& profile) {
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
  writer.array("tree", [&] {
    for (std::size_t index = 1; index < profile.tree.size(); ++index)
      writer.row(node_item(profile.tree, index));
  });
  if (!profile.devices.gpus.empty()) {
    writer.member("gpu_busy_seconds", to_nanoseconds(profile.devices.busy_seconds));
    writer.member("gpus", gpu_items(profile.devices));
  }
  writer.array("memory", [&] {
    for (const MemorySpace& space : profile.memory) writer.row(space_item(space, profile.merged));
  });
  write_named_rows(writer, profile);
  writer.array("repairs", [&] {
    for (const RepairNote& repair : profile.repairs)
      writer.row(repair_item(repair, profile.merged));
  });
  if (profile.merged) write_merged_ranks(writer, *profile.merged);
  return writer.finish();
}

}  // namespace kp
