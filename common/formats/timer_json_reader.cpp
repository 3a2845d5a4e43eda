#include "base/text/strings.hpp"
#include "formats/json_input.hpp"
#include "formats/timer_json.hpp"

namespace kp {
namespace json_input {
namespace {

Kind kernel_kind(const std::string& type) {
  if (ends_with(type, "REDUCE")) return Kind::parallel_reduce;
  if (ends_with(type, "SCAN")) return Kind::parallel_scan;
  return type == "SINGLE" ? Kind::single : Kind::parallel_for;
}

/// The array says what is a region, since upstream's older schema gives regions a kernel's type.
void read_rows(const Json& items, bool regions, KernelTable& table) {
  for (const Json& item : items) {
    table.rows.push_back(
        {regions ? Kind::region : kernel_kind(text_at(item, "kernel-type")),
         text_at(item, item.contains("region-name") ? "region-name" : "kernel-name"),
         {calls_at(item, "call-count"), seconds_at(item, "total-time")}});
  }
}

KernelTable read_table(const Json& object, const char* regions_key, const char* kernels_key) {
  KernelTable table;
  table.seconds = seconds_at(object, "total-app-time");
  if (object.contains(regions_key)) read_rows(array_at(object, regions_key), true, table);
  read_rows(array_at(object, kernels_key), false, table);
  return table;
}

KernelTable read_timer_document(const Json& document) {
  if (document.contains("kernel-data")) return read_table(document, "region-data", "kernel-data");
  if (document.contains("kokkos-kernel-data")) {
    return read_table(document.at("kokkos-kernel-data"), "region-perf-info", "kernel-perf-info");
  }
  throw FormatError(R"(not a kernel timer's JSON or a profile: no "kernel-data" and no "format")");
}

}  // namespace
}  // namespace json_input

bool has_timer_keys(std::string_view head) {
  return contains(head, "\"total-app-time\"") || contains(head, "\"kokkos-kernel-data\"");
}

KernelTable from_timer_json(std::string_view text) {
  return json_input::parse_and(text, "a kernel timer's JSON", json_input::read_timer_document);
}

}  // namespace kp
