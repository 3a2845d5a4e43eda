#include "formats/dat.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/text/format.hpp"
#include "formats/format_error.hpp"

namespace kp {
namespace {

/// The bytes of a record that its length counts, apart from the label.
constexpr std::uint32_t fixed_record_bytes = 32;
/// Upstream cuts no label, but no compiler makes a name of this size.
constexpr std::size_t longest_record_bytes = 16U << 20U;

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

[[noreturn]] void throw_cut_short(std::size_t record) {
  throw FormatError(formatted("the file is cut short in record {}", record));
}

[[noreturn]] void throw_damaged(std::size_t record, std::string_view what) {
  throw FormatError(formatted(
      "record {} has an impossible {}: the file is damaged or not a .dat file", record, what));
}

/// Of the record and of its label. The record's counts the label's length, but not itself.
std::pair<std::size_t, std::size_t> take_lengths(std::string_view& bytes, std::size_t number) {
  if (bytes.size() < 2 * sizeof(std::uint32_t)) throw_cut_short(number);
  const std::size_t record = take_raw<std::uint32_t>(bytes);
  const std::size_t label = take_raw<std::uint32_t>(bytes);
  if (record > longest_record_bytes || record < fixed_record_bytes + label) {
    throw_damaged(number, "length");
  }
  return {record, label};
}

/// Calls `visit(kind, label, timing)`, with a label that is still in `bytes`. Returns the run time.
template <class Visit>
double for_each_record(std::string_view bytes, Visit visit) {
  check_start_of_dat(bytes);
  const auto run_seconds = take_raw<double>(bytes);
  for (std::size_t number = 1; !bytes.empty(); ++number) {
    const auto [record_length, label_length] = take_lengths(bytes, number);
    const std::size_t rest = record_length - sizeof(std::uint32_t);
    if (bytes.size() < rest) throw_cut_short(number);
    std::string_view record = bytes.substr(0, rest);
    bytes.remove_prefix(rest);  // A record may end in fields that are newer than this reader.

    const std::string_view label = record.substr(0, label_length);
    record.remove_prefix(label_length);
    const auto calls = take_raw<std::uint64_t>(record);
    const auto seconds = take_raw<double>(record);
    const auto squared_seconds = take_raw<double>(record);
    const auto type = take_raw<std::uint32_t>(record);
    if (!is_plausible_calls(calls)) throw_damaged(number, "number of calls");
    if (!is_plausible_seconds(std::abs(seconds))) throw_damaged(number, "time");
    const bool is_known = type <= static_cast<std::uint32_t>(Kind::single);
    // Upstream's clock can be set back.
    visit(is_known ? static_cast<Kind>(type) : Kind::parallel_for, label,
          Timing{calls, std::max(0.0, seconds), squared_seconds});
  }
  return run_seconds;
}

}  // namespace

std::string to_dat(const KernelTable& table) {
  std::string bytes;
  bytes.reserve(table.output_bytes());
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

void check_start_of_dat(std::string_view bytes) {
  if (bytes.size() < sizeof(double)) {
    throw FormatError("the file is cut short, or not a kernel timer's: it has under 8 bytes");
  }
  if (!looks_like_dat(bytes)) throw FormatError("not a kernel timer's .dat or JSON file");
  bytes.remove_prefix(sizeof(double));
  if (!bytes.empty()) take_lengths(bytes, 1);
}

KernelTable from_dat(std::string_view bytes) {
  KernelTable table;
  table.seconds =
      for_each_record(bytes, [&](Kind kind, std::string_view label, const Timing& timing) {
        table.rows.push_back({kind, std::string(label), timing});
      });
  return table;
}

void add_dat(std::string_view bytes, KernelTableSum& sum) {
  sum.add_run(for_each_record(bytes, [&](const auto&... row) { sum.add_row(row...); }));
}

}  // namespace kp
