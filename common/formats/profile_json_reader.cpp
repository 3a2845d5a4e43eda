#include <algorithm>

#include "formats/json_input.hpp"
#include "formats/profile_json.hpp"
#include "kokkos/copy_route.hpp"
#include "kokkos/fence_label.hpp"

namespace kp {
namespace json_input {
namespace {

/// Well over what a run records. Code that walks a tree may recurse this deep.
constexpr std::size_t deepest_tree = 2000;

/// The value, from 0 to `last`, whose name is `text`.
template <class Enum, class Name>
Enum enum_named(const std::string& text, Enum last, Name name) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
  }
  throw FormatError('"' + printable(text.substr(0, 100)) + "\" is not a word that a profile has");
}

int rank_at(const Json& object, const char* key) { return count_as<int>(object, key); }

Timing read_timing(const Json& item) {
  Timing timing{calls_at(item, "calls"), seconds_at(item, "seconds")};
  if (!item.contains("histogram")) return timing;
  timing.durations.include(seconds_at(item, "min"), seconds_at(item, "max"));
  for (const Json& pair : array_at(item, "histogram")) {
    const std::uint64_t bucket = count_in(pair.at(0), "histogram");
    if (bucket > Durations::last_bucket) throw FormatError("a histogram has an impossible bucket");
    timing.durations.add({static_cast<int>(bucket), count_in(pair.at(1), "histogram")});
  }
  return timing;
}

CallNode read_node(const Json& item) {
  CallNode node;
  node.parent = count_at(item, "parent");
  node.kind = enum_named(text_at(item, "kind"), Kind::external, kind_name);
  node.timing = read_timing(item);
  if (item.contains("gpu_seconds")) node.device.seconds = seconds_at(item, "gpu_seconds");
  if (item.contains("launch_seconds"))
    node.device.launch_seconds = seconds_at(item, "launch_seconds");
  node.waste = enum_named(item.value("waste", ""), Waste::idle_fence, [](Waste waste) {
    return waste_names.at(static_cast<std::size_t>(waste));
  });
  if (node.kind == Kind::copy) {
    CopyRoute{text_at(item, "to_space"), text_at(item, "from_space"), text_at(item, "to"),
              text_at(item, "from")}
        .encode(node.label);
    node.bytes = count_at(item, "bytes");
  } else if (node.kind == Kind::fence) {
    FenceName{text_at(item, "name"), item.value("kernel", "")}.encode(node.label);
  } else {
    node.label = text_at(item, "name");
  }
  return node;
}

CallTree read_tree(const Json::array_t& items) {
  CallTree tree{CallNode{}};
  std::vector<std::size_t> depths{0};
  for (const Json& item : items) {
    CallNode node = read_node(item);
    if (count_at(item, "id") != tree.size() || node.parent >= tree.size()) {
      throw FormatError("node " + std::to_string(tree.size()) + " of the tree is out of order");
    }
    depths.push_back(depths[node.parent] + 1);
    if (depths.back() > deepest_tree)
      throw FormatError("the tree is over " + std::to_string(deepest_tree) + " deep");
    tree.push_back(std::move(node));
  }
  return tree;
}

std::vector<ViewBytes> read_view_bytes(const Json::array_t& items) {
  std::vector<ViewBytes> views;
  for (const Json& item : items)
    views.push_back(
        {text_at(item, "name"), count_at(item, "allocations"), count_at(item, "bytes")});
  return views;
}

MemorySpace read_space(const Json& item) {
  MemorySpace space;
  space.name = text_at(item, "space");
  space.peak_bytes = count_at(item, "peak_bytes");
  space.peak_seconds = seconds_at(item, "peak_seconds");
  item.at("peak_regions").get_to(space.peak_regions);
  space.at_peak = read_view_bytes(array_at(item, "at_peak"));
  space.leaked = read_view_bytes(array_at(item, "leaked"));
  for (const Json& point : array_at(item, "timeline")) {
    space.timeline.push_back(
        {seconds_in(point.at(0), "timeline"), count_in(point.at(1), "timeline")});
  }
  return space;
}

DeviceUse read_devices(const Json& document) {
  DeviceUse use{seconds_at(document, "gpu_busy_seconds"), {}};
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
  item.at("command").get_to(run.command);
  run.started = seconds_at(item, "started");
  item.at("finalized").get_to(run.finalized);
  item.at("metadata").get_to(run.metadata);
  return run;
}

Interruption read_interruption(const Json& item) {
  Interruption interruption{text_at(item, "cause"), {}};
  for (const Json& work : array_at(item, "open")) {
    interruption.open.push_back({count_at(work, "thread"),
                                 enum_named(text_at(work, "kind"), Kind::fence, kind_name),
                                 text_at(work, "name"), seconds_at(work, "seconds")});
  }
  return interruption;
}

/// Names that were not UTF-8 can have become equal, so rows of one name are added up.
void read_named_rows(const Json& document, Profile& profile) {
  for (const Json& item : array_at(document, "sections"))
    profile.sections[text_at(item, "name")] += read_timing(item);
  for (const Json& item : array_at(document, "views")) {
    profile.views[text_at(item, "name")] += {count_at(item, "allocations"),
                                             count_at(item, "reallocations"),
                                             count_at(item, "bytes"),
                                             count_at(item, "initializations"),
                                             seconds_at(item, "initialization_seconds"),
                                             seconds_at(item, "destruction_seconds")};
  }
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

SpanSums read_span_sums(const Json::array_t& items) {
  SpanSums sums;
  for (const Json& item : items) {
    sums[{text_at(item, "name"), enum_named(text_at(item, "kind"), Kind::external, kind_name)}] +=
        {read_timing(item), read_spread(item.at("spread")), item.at("is_type_name").get<bool>()};
  }
  return sums;
}

SomeRanks read_some_ranks(const Json& item) {
  return {static_cast<std::size_t>(rank_at(item, "ranks")), rank_at(item, "rank")};
}

TimingMethod read_method(const Json& object) {
  return enum_named(text_at(object, "timing"), TimingMethod::unknown, method_name);
}

MergedRanks read_merged_ranks(const Json& document) {
  const Json& merged = document.at("merged");
  MergedRanks ranks;
  ranks.run = read_spread(merged.at("run"));
  ranks.in_kernels = read_spread(merged.at("in_kernels"));
  ranks.outside_kernels = read_spread(merged.at("outside_kernels"));
  for (const Json& item : array_at(document, "merged_ranks")) {
    ranks.listed.push_back({rank_at(item, "rank"), text_at(item, "process"),
                            seconds_at(item, "seconds"), seconds_at(item, "kernel_seconds")});
  }
  if (ranks.listed.empty() || ranks.listed.size() > ranks.count())
    throw FormatError("the list of ranks does not fit their number");
  ranks.spans = read_span_sums(array_at(document, "merged_spans"));
  ranks.sections = read_span_sums(array_at(document, "merged_sections"));
  for (const Json& item : array_at(document, "merged_leaks"))
    ranks.leaks[text_at(item, "name")] += {count_at(item, "allocations"), count_at(item, "bytes")};
  for (const Json& item : array_at(document, "memory"))
    ranks.peak_ranks[text_at(item, "space")] = rank_at(item, "rank");
  for (const Json& item : array_at(document, "repairs"))
    ranks.repaired[text_at(item, "id")] = read_some_ranks(item);
  if (merged.contains("process_peak_rank"))
    ranks.process_peak_rank = rank_at(merged, "process_peak_rank");
  if (merged.contains("timings")) {
    for (const Json& item : array_at(merged, "timings"))
      ranks.timed[read_method(item)] = read_some_ranks(item);
  } else {
    ranks.timed[read_method(document)] = {ranks.count(), rank_at(document.at("run"), "rank")};
  }
  return ranks;
}

std::optional<Profile> read_profile_document(const Json& document) {
  if (!document.contains("format") || document.at("format") != profile_format_name)
    return std::nullopt;
  const std::uint64_t version = count_at(document, "version");
  if (version > profile_format_version) {
    throw FormatError("this profile is from a newer kp: its format has version " +
                      std::to_string(version) + ", and this kp reads up to " +
                      std::to_string(profile_format_version));
  }
  Profile profile;
  document.at("complete").get_to(profile.complete);
  if (document.contains("interruption"))
    profile.interruption = read_interruption(document.at("interruption"));
  profile.seconds = seconds_at(document, "seconds");
  profile.timing = read_method(document);
  profile.process_peak_kb = count_at(document, "process_peak_kb");
  profile.run = read_run(document.at("run"));
  profile.tree = read_tree(array_at(document, "tree"));
  for (const Json& item : array_at(document, "memory")) profile.memory.push_back(read_space(item));
  if (document.contains("gpus")) profile.devices = read_devices(document);
  read_named_rows(document, profile);
  for (const Json& item : array_at(document, "repairs")) {
    profile.repairs.push_back(
        {text_at(item, "id"), count_at(item, "count"), text_at(item, "message")});
  }
  if (document.contains("merged")) profile.merged = read_merged_ranks(document);
  return profile;
}

}  // namespace
}  // namespace json_input

std::optional<Profile> from_profile_json(std::string_view text) {
  return json_input::parse_and(text, "a whole profile", json_input::read_profile_document);
}

}  // namespace kp
