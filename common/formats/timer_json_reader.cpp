#include <nlohmann/json.hpp>

#include "formats/escape.hpp"
#include "formats/format_error.hpp"
#include "formats/timer_json.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

using Json = nlohmann::json;

double seconds_at(const Json& object, const std::string& key) {
  const auto seconds = object.at(key).get<double>();
  if (!is_plausible_seconds(seconds)) throw FormatError('"' + key + "\" is not a possible time");
  return seconds;
}

Kind kernel_kind(const std::string& type) {
  if (ends_with(type, "REDUCE")) return Kind::parallel_reduce;
  if (ends_with(type, "SCAN")) return Kind::parallel_scan;
  return type == "SINGLE" ? Kind::single : Kind::parallel_for;
}

/// The array says what is a region, since upstream's older schema gives regions a kernel's type.
void read_rows(const Json& items, bool regions, KernelTable& table) {
  for (const Json& item : items.get_ref<const Json::array_t&>()) {
    KernelRow row;
    row.kind = regions ? Kind::region : kernel_kind(item.at("kernel-type").get<std::string>());
    item.at(item.contains("region-name") ? "region-name" : "kernel-name").get_to(row.label);
    if (!item.at("call-count").is_number_unsigned()) {
      throw FormatError("\"call-count\" is not a count");
    }
    item.at("call-count").get_to(row.timing.calls);
    row.timing.seconds = seconds_at(item, "total-time");
    table.rows.push_back(std::move(row));
  }
}

KernelTable read_table(const Json& object, const char* regions_key, const char* kernels_key) {
  KernelTable table;
  table.seconds = seconds_at(object, "total-app-time");
  if (object.contains(regions_key)) read_rows(object.at(regions_key), true, table);
  read_rows(object.at(kernels_key), false, table);
  return table;
}

/// The library's message, without the `[json.exception...]` in front.
std::string cause_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return printable(message.substr(message.find(' ') + 1, 300));
}

}  // namespace

bool looks_like_json_object(std::string_view text) {
  return starts_with(trimmed(without_byte_order_mark(text)), "{");
}

KernelTable from_timer_json(std::string_view text) {
  try {
    const Json document = Json::parse(text);
    if (document.contains("kernel-data")) return read_table(document, "region-data", "kernel-data");
    if (document.contains("kokkos-kernel-data")) {
      return read_table(document.at("kokkos-kernel-data"), "region-perf-info", "kernel-perf-info");
    }
  } catch (const Json::parse_error& error) {
    throw FormatError("the JSON is cut short or damaged: " + cause_of(error));
  } catch (const Json::exception& error) {
    throw FormatError("not a kernel timer's JSON: " + cause_of(error));
  }
  throw FormatError(R"(not a kernel timer's JSON: no "kernel-data" or "kokkos-kernel-data")");
}

}  // namespace kp
