#include "cli/html/page_data.hpp"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/text/escape.hpp"
#include "cli/analysis/kernel_names.hpp"
#include "cli/analysis/short_names.hpp"
#include "cli/analysis/stacks.hpp"
#include "cli/analysis/totals.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

using nlohmann::json;

constexpr std::size_t short_name_bytes = 60;

/// Kokkos 3.4 mangles its name.
std::map<std::string, std::string> with_readable_device(
    std::map<std::string, std::string> metadata) {
  const auto device = metadata.find("Default Device");
  if (device != metadata.end()) device->second = display_name(device->second);
  return metadata;
}

/// Holds each label once, however many rows have it, and shortens all together so that they differ.
class NameTable {
 public:
  std::size_t index_of(const std::string& name) {
    const auto [entry, is_new] = indices_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  json entries(const KernelNames& kernel_names) const {
    std::vector<std::string> shortened;
    shortened.reserve(names_.size());
    for (const std::string& name : names_) shortened.push_back(printable(kernel_names.of(name)));
    shortened = short_names(shortened, short_name_bytes);
    json list = json::array();
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const std::string full = printable(names_[index]);
      json& forms = list.emplace_back(json::array({shortened[index]}));
      if (shortened[index] != full) forms.push_back(full);
    }
    return list;
  }

 private:
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<std::string> names_;
};

class PageData {
 public:
  json of(const Summary& summary, const std::vector<Finding>& findings) && {
    json data;
    data["complete"] = summary.complete;
    data["detailed"] = summary.detailed;
    // Launch times on any rank must not pass for kernel times.
    const bool is_mixed = summary.mixes_timing() && summary.timing != TimingMethod::launch;
    data["timing"] = is_mixed ? "mixed" : method_name(summary.timing);
    data["warnings"] = list(summary.warnings);
    data["command"] = list(summary.command);
    data["metadata"] = list(with_readable_device(summary.metadata));
    data["processPeakBytes"] = summary.process_peak_bytes;
    if (summary.process_peak_rank) data["processPeakRank"] = *summary.process_peak_rank;
    data["run"] = item(summary.run_seconds);
    data["inKernels"] = item(summary.kernel_seconds);
    data["outsideKernels"] = item(summary.seconds_outside_kernels);
    data["ranks"] = list(summary.ranks);
    data["rankCount"] = summary.rank_count();
    data["findings"] = list(findings);
    data["tree"] = list(flame_tree(summary));
    data["launchSeconds"] = Totals(summary).launch_seconds;
    data["streams"] = streams(summary.devices);
    data["kernels"] = list(summary.kernels);
    data["regions"] = list(summary.regions);
    data["sections"] = list(summary.sections);
    data["copies"] = list(summary.copies);
    data["fences"] = list(summary.fences);
    data["views"] = list(summary.views);
    data["dualViews"] = list(summary.dual_views);
    data["memory"] = list(summary.memory);
    data["bucketsPerDoubling"] = Durations::buckets_per_doubling;
    data["names"] = names_.entries({&summary});
    return data;
  }

 private:
  template <class Rows>
  json list(const Rows& rows) {
    json items = json::array();
    for (const auto& row : rows) items.push_back(item(row));
    return items;
  }

  json named(const std::string& name) {
    json row;
    row["name"] = names_.index_of(name);
    return row;
  }

  json named(const std::string& name, std::uint64_t calls, double seconds) {
    json row = named(name);
    row["calls"] = calls;
    row["seconds"] = seconds;
    return row;
  }

  json streams(const DeviceUse& devices) {
    json rows = json::array();
    for (const auto& [number, gpu] : devices.gpus) {
      for (const auto& [id, stream] : gpu.streams) {
        rows.push_back(named(stream_name(number, id), stream.operations, stream.seconds));
      }
    }
    return rows;
  }

  static json item(const std::string& text) { return printable(text); }

  static json item(const std::pair<const std::string, std::string>& entry) {
    return json::array({printable(entry.first), printable(entry.second)});
  }

  static json item(const MemoryPoint& point) { return json::array({point.seconds, point.bytes}); }

  static json item(const RankSpread& spread) {
    json row;
    row["min"] = spread.min;
    row["mean"] = spread.mean;
    row["max"] = spread.max;
    row["slowest"] = spread.slowest;
    return row;
  }

  static json item(const RankRow& rank) {
    json row;
    row["rank"] = rank.rank;
    row["source"] = printable(rank.source);
    row["seconds"] = rank.seconds;
    row["kernelSeconds"] = rank.kernel_seconds;
    return row;
  }

  static json item(const Durations& durations) {
    json row;
    row["min"] = durations.shortest();
    row["p50"] = durations.percentile(0.5);
    row["p99"] = durations.percentile(0.99);
    row["max"] = durations.longest();
    json& buckets = row["buckets"];
    json& calls = row["calls"];
    for (const Durations::Bucket bucket : durations.buckets()) {
      buckets.push_back(bucket.index);
      calls.push_back(bucket.calls);
    }
    return row;
  }

  json item(const Finding& finding) {
    json row = named(finding.subject);
    row["id"] = finding.id;
    row["evidence"] = printable(finding.evidence);
    row["remedy"] = printable(finding.remedy);
    row["seconds"] = finding.seconds;
    return row;
  }

  json item(const CallNode& node) {
    json row = named(node.label, node.timing.calls, node.timing.seconds);
    row["parent"] = node.parent;
    row["kind"] = kind_name(node.kind);
    if (node.bytes > 0) row["bytes"] = node.bytes;
    return row;
  }

  json item(const SpanRow& span) {
    json row = named(span.name, span.timing.calls, span.timing.seconds);
    row["kind"] = kind_name(span.kind);
    row["ranks"] = item(span.rank_seconds);
    if (!span.timing.durations.empty()) row["durations"] = item(span.timing.durations);
    return row;
  }

  json item(const CopyRow& copy) {
    json row = named(copy.to, copy.all.calls, copy.all.seconds);
    row["from"] = names_.index_of(copy.from);
    row["toSpace"] = printable(copy.to_space);
    row["fromSpace"] = printable(copy.from_space);
    row["fill"] = copy.fill;
    row["bytes"] = copy.bytes;
    row["gpuSeconds"] = copy.device_seconds;
    row["useless"] = copy.useless().calls;
    return row;
  }

  json item(const FenceRow& fence) {
    json row = named(fence.name, fence.all.calls, fence.all.seconds);
    row["origin"] = origin_name(fence.origin);
    row["idle"] = fence.idle.calls;
    return row;
  }

  json item(const std::pair<const std::string, ViewRow>& entry) {
    const auto& [name, view] = entry;
    json row = named(name);
    row["allocations"] = view.use.allocations;
    row["bytes"] = view.use.bytes;
    row["initializing"] = view.use.initialization_seconds;
    row["destroying"] = view.use.destruction_seconds;
    row["leakedAllocations"] = view.leaked_allocations;
    row["leakedBytes"] = view.leaked_bytes;
    return row;
  }

  json item(const std::pair<const std::string, DualViewUse>& entry) {
    const auto& [name, use] = entry;
    json row = named(name);
    row["toDevice"] = use.syncs_to_device;
    row["toHost"] = use.syncs_to_host;
    row["modifications"] = use.modifications;
    return row;
  }

  json item(const ViewBytes& view) {
    json row = named(view.name);
    row["allocations"] = view.allocations;
    row["bytes"] = view.bytes;
    return row;
  }

  json item(const MemoryRow& memory) {
    const MemorySpace& space = memory.space;
    json row;
    row["space"] = printable(space.name);
    row["rank"] = memory.rank;
    row["peakBytes"] = space.peak_bytes;
    row["peakSeconds"] = space.peak_seconds;
    json& regions = row["peakRegions"] = json::array();
    for (const std::string& region : space.peak_regions) regions.push_back(names_.index_of(region));
    row["atPeak"] = list(space.at_peak);
    row["timeline"] = list(space.timeline);
    return row;
  }

  NameTable names_;
};

}  // namespace

std::string page_data(const Summary& summary, const std::vector<Finding>& findings) {
  // `printable` lets through a few sequences that are not strictly UTF-8.
  return PageData().of(summary, findings).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace kp
