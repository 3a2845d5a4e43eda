#include "formats/dat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "formats/format_error.hpp"

namespace kp {
namespace {

/// The bytes of a record that its length counts, apart from the label.
constexpr std::uint32_t fixed_record_bytes = 32;

template <class Number>
void append_raw(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// The caller has checked that `bytes` are enough.
template <class Number>
Number take_raw(std::string_view& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

KernelRow take_record(std::string_view& bytes, std::size_t number) {
  const auto cut_short = [&] {
    return FormatError(fmt::format("the file is cut short in record {}", number));
  };
  const auto damaged = [&](std::string_view what) {
    return FormatError(fmt::format(
        "record {} has an impossible {}: the file is damaged or not a .dat file", number, what));
  };

  if (bytes.size() < 2 * sizeof(std::uint32_t)) throw cut_short();
  const std::size_t length = take_raw<std::uint32_t>(bytes);
  std::string_view record = bytes.substr(0, length);
  std::string_view lengths = bytes;
  const std::size_t label_length = take_raw<std::uint32_t>(lengths);
  if (length < fixed_record_bytes || label_length > length - fixed_record_bytes) {
    throw damaged("length");
  }
  if (record.size() < length) throw cut_short();
  bytes.remove_prefix(length);  // A record may end in fields that are newer than this reader.

  KernelRow row;
  row.label = record.substr(sizeof(std::uint32_t), label_length);
  record.remove_prefix(sizeof(std::uint32_t) + label_length);
  row.timing.calls = take_raw<std::uint64_t>(record);
  const auto seconds = take_raw<double>(record);
  row.timing.squared_seconds = take_raw<double>(record);
  const auto type = take_raw<std::uint32_t>(record);
  if (!is_plausible_seconds(std::abs(seconds))) throw damaged("time");
  row.timing.seconds = std::max(0.0, seconds);  // Upstream's clock can be set back.
  if (type <= static_cast<std::uint32_t>(Kind::single)) row.kind = static_cast<Kind>(type);
  return row;
}

}  // namespace

std::string to_dat(const KernelTable& table) {
  std::string bytes;
  bytes.reserve(table.rows.size() * 128);  // A string that grows is there twice for a moment.
  append_raw(bytes, table.seconds);
  for (const KernelRow& row : table.rows) {
    const auto label_length = static_cast<std::uint32_t>(row.label.size());
    append_raw(bytes, fixed_record_bytes + label_length);
    append_raw(bytes, label_length);
    bytes += row.label;
    append_raw(bytes, row.timing.calls);
    append_raw(bytes, row.timing.seconds);
    append_raw(bytes, row.timing.squared_seconds);
    append_raw(bytes, static_cast<std::uint32_t>(row.kind));
  }
  return bytes;
}

bool looks_like_dat(std::string_view bytes) {
  return bytes.size() >= sizeof(double) && is_plausible_seconds(take_raw<double>(bytes));
}

KernelTable from_dat(std::string_view bytes) {
  if (bytes.size() < sizeof(double)) {
    throw FormatError("the file is cut short, or not a kernel timer's: it has under 8 bytes");
  }
  if (!looks_like_dat(bytes)) throw FormatError("not a kernel timer's .dat or JSON file");
  KernelTable table;
  table.seconds = take_raw<double>(bytes);
  while (!bytes.empty()) table.rows.push_back(take_record(bytes, table.rows.size() + 1));
  return table;
}

}  // namespace kp
