#include "formats/timer_json.hpp"

#include <array>
#include <optional>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"

namespace kp {
namespace {

std::string type_name(Kind kind, char separator) {
  constexpr std::array names{"PARALLEL{}FOR", "PARALLEL{}REDUCE", "PARALLEL{}SCAN", "REGION",
                             "SINGLE"};
  return formatted(names.at(static_cast<std::size_t>(kind)), separator);
}

std::string current_item(const KernelRow& row) {
  const std::string name = json_string(row.label);
  return formatted(
      "    {{\n{}"
      "      \"kernel-name\": {},\n"
      "      \"call-count\": {},\n"
      "      \"total-time\": {:g},\n"
      "      \"time-per-call\": {:g},\n"
      "      \"kernel-type\": \"{}\"\n"
      "    }}",
      row.kind == Kind::region ? "      \"region-name\": " + name + ",\n" : "", name,
      row.timing.calls, row.timing.seconds, row.seconds_per_call(), type_name(row.kind, '_'));
}

std::string older_item(const KernelRow& row) {
  return formatted(
      "       {{\n"
      "           \"kernel-name\"    : {},\n"
      "           \"call-count\"     : {},\n"
      "           \"total-time\"     : {:f},\n"
      "           \"time-per-call\"  : {:16.8f},\n"
      "           \"kernel-type\"    : \"{}\"\n"
      "       }}",
      json_string(row.label), row.timing.calls, row.timing.seconds, row.seconds_per_call(),
      type_name(row.kind, '-'));
}

/// Of either the regions or the kernels.
std::string item_list(const KernelTable& table, bool regions,
                      std::string (*item)(const KernelRow&)) {
  std::string list;
  for (const KernelRow& row : table.rows) {
    if ((row.kind == Kind::region) == regions) list += (list.empty() ? "" : ",\n") + item(row);
  }
  return list;
}

std::string current_members(const KernelTable& table) {
  const KernelTotals totals(table);
  return formatted(
      "  \"total-app-time\" : {:g},\n"
      "  \"total-kernel-time\" : {:g},\n"
      "  \"total-non-kernel-time\" : {:g},\n"
      "  \"percent-in-kernels\" : {:g},\n"
      "  \"unique-kernel-calls\" : {},\n"
      "  \"region-data\" : [\n{}\n  ],\n"
      "  \"kernel-data\" : [\n{}\n  ]",
      table.seconds, totals.seconds, totals.seconds_outside, totals.percent_of_run, totals.rows,
      item_list(table, true, current_item), item_list(table, false, current_item));
}

/// With a rank, this is the oldest schema.
std::string older_member(const KernelTable& table, std::optional<int> rank) {
  const KernelTotals totals(table);
  const std::string regions = item_list(table, true, older_item);
  return formatted(
      "\"kokkos-kernel-data\" : {{\n{}"
      "    \"total-app-time\"         : {:10.3f},\n"
      "    \"total-kernel-times\"     : {:10.3f},\n"
      "    \"total-non-kernel-times\" : {:10.3f},\n"
      "    \"percent-in-kernels\"     : {:6.2f},\n"
      "    \"unique-kernel-calls\"    : {:22},\n\n{}"
      "    \"kernel-perf-info\"       : [\n{}\n    ]\n"
      "}}",
      rank ? formatted("    \"mpi-rank\"               : {},\n", *rank) : "", table.seconds,
      totals.seconds, totals.seconds_outside, totals.percent_of_run,
      rank ? totals.rows : table.rows.size(),
      rank ? "" : formatted("    \"region-perf-info\"       : [\n{}\n    ],\n", regions),
      item_list(table, false, older_item));
}

}  // namespace

std::string to_writer_json(const KernelTable& table) {
  return "{\n" + current_members(table) + "\n}\n";
}

std::string to_timer_json(const KernelTable& table) {
  return "{\n" + current_members(for_display(table)) + ",\n" + older_member(table, std::nullopt) +
         "\n}\n";
}

std::string to_ranked_timer_json(const KernelTable& table, int rank) {
  return "{\n" + older_member(table, rank) + "\n}";
}

}  // namespace kp
