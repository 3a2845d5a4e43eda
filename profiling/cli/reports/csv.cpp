#include "cli/reports/csv.hpp"

#include <iomanip>
#include <sstream>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

/// A spreadsheet runs a cell that starts like a formula, even in quotes, but not after a `'`.
std::string csv_text(std::string_view label) {
  std::string text = printable(label);
  if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  std::ostringstream cell;
  cell << std::quoted(text, '"', '"');
  return cell.str();
}

}  // namespace

std::string to_csv(const Summary& summary) {
  std::ostringstream csv;
  csv << std::setprecision(15)
      << "type,name,kind,calls,seconds,bytes,p50,p99,rank_min,rank_mean,rank_max,slowest_rank\n";
  for (const auto& [type, rows] : {std::pair{"kernel", &summary.kernels},
                                   {"region", &summary.regions},
                                   {"section", &summary.sections}}) {
    for (const SpanRow& row : *rows) {
      csv << type << ',' << csv_text(row.name) << ','
          << (row.kind != Kind::region ? kind_name(row.kind) : type) << ',' << row.timing.calls
          << ',' << row.timing.seconds << ",,";
      for (const double fraction : {0.5, 0.99}) {
        const Durations& durations = row.timing.durations;
        if (!durations.empty()) csv << durations.percentile(fraction);
        csv << ',';
      }
      const RankSpread& ranks = row.rank_seconds;
      csv << ranks.min << ',' << ranks.mean << ',' << ranks.max << ',' << ranks.slowest << '\n';
    }
  }
  for (const CopyRow& row : summary.copies) {
    csv << (row.fill ? "fill," : "copy,") << csv_text(row.to + " <- " + row.from) << ','
        << csv_text(row.to_space + " <- " + row.from_space) << ',' << row.all.calls << ','
        << row.all.seconds << ',' << row.bytes << ",,,,,,\n";
  }
  for (const FenceRow& row : summary.fences) {
    csv << "fence," << csv_text(row.name) << ',' << origin_name(row.origin) << ',' << row.all.calls
        << ',' << row.all.seconds << ",,,,,,,\n";
  }
  for (const MemoryRow& row : summary.memory) {
    csv << "memory," << csv_text(row.space.name) << ",peak,,," << row.space.peak_bytes
        << ",,,,,,\n";
  }
  return csv.str();
}

}  // namespace kp
