// The formats of `kp export`.
#include <algorithm>
#include <functional>
#include <iomanip>
#include <map>
#include <sstream>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/reports/reports.hpp"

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

void end_row(std::ostream& csv, const std::vector<MetricRow>& metrics, const MetricValues& values) {
  for (const MetricRow& metric : metrics) {
    csv << ',';
    const Amount amount = rounded(values[metric.key]);
    if (to_double(amount) > 0) std::visit([&](auto number) { csv << number; }, amount);
  }
  csv << '\n';
}

/// The cells from `p50` to `slowest_rank`, each after a comma.
void add_distribution(std::ostream& csv, const JobRow& row, bool has_spreads) {
  for (const double fraction : {0.5, 0.99}) {
    csv << ',';
    if (!row.timing.durations.empty()) csv << row.timing.durations.percentile(fraction);
  }
  const Spread& ranks = row.rank_seconds;
  if (has_spreads) {
    csv << ',' << ranks.min << ',' << ranks.mean() << ',' << ranks.max << ',' << ranks.slowest;
  } else {
    csv << ",," << ranks.mean() << ",,";
  }
}

/// Outermost first.
using Stack = std::vector<std::string_view>;

/// Visits each call path that has time of its own, with the average rank's seconds. Depth first.
void for_each_stack(const Summary& summary,
                    const std::function<void(const Stack&, double)>& visit) {
  const CallTree tree = summary.flame_tree();
  const auto children = children_of(tree);
  constexpr std::string_view outside_frame = "(outside kernels and regions)";
  Stack stack;
  const std::function<void(std::size_t)> walk = [&](std::size_t index) {
    double own = tree[index].timing.seconds;
    for (const std::size_t child : children[index]) {
      own -= tree[child].timing.seconds;
      stack.emplace_back(tree[child].label);
      walk(child);
      stack.pop_back();
    }
    // Children on several threads can outlast their parent, and subtraction leaves rounding errors.
    constexpr double half_a_nanosecond = 0.5e-9;
    own = summary.per_rank(own);
    if (own >= half_a_nanosecond) visit(index == 0 ? Stack{outside_frame} : stack, own);
  };
  walk(0);
}

/// The format has no escapes: `;` parts frames, and a last word that is a number reads as a count.
std::string folded_frame(std::string_view name) {
  std::string frame = printable(name);
  std::replace(frame.begin(), frame.end(), ';', ',');
  const std::size_t before_number = frame.find_last_not_of("0123456789.");
  if (before_number != std::string::npos && frame[before_number] == ' ') frame[before_number] = '_';
  return frame;
}

}  // namespace

std::string to_csv(const Summary& summary) {
  std::ostringstream csv;
  csv << std::setprecision(15)
      << "type,name,kind,calls,seconds,bytes,p50,p99,rank_min,rank_mean,rank_max,slowest_rank";
  const std::vector<MetricRow> metrics = summary.metrics.custom_rows();
  for (const MetricRow& metric : metrics) csv << ',' << csv_text("metrics." + metric.id);
  csv << '\n';
  for (const auto& [type, rows] : {std::pair{"kernel", &summary.kernels},
                                   {"region", &summary.regions},
                                   {"section", &summary.section_rows},
                                   {"mpi", &summary.mpi_calls}}) {
    for (const JobRow& row : *rows) {
      csv << type << ',' << csv_text(row.label) << ','
          << (row.kind != Kind::region ? kind_name(row.kind) : type) << ',' << row.timing.calls
          << ',' << row.timing.seconds << ',';
      add_distribution(csv, row, summary.has_spreads());
      end_row(csv, metrics, row.metrics);
    }
  }
  for (const CopyRow& row : summary.copies) {
    csv << (row.fill ? "fill," : "copy,") << csv_text(row.to + " <- " + row.from) << ','
        << csv_text(row.to_space + " <- " + row.from_space) << ',' << row.all.calls << ','
        << row.all.seconds << ',' << row.bytes << ",,,,,,";
    end_row(csv, metrics, row.metrics);
  }
  for (const FenceRow& row : summary.fences) {
    csv << "fence," << csv_text(row.name) << ',' << origin_name(row.origin) << ',' << row.all.calls
        << ',' << row.all.seconds << ",,,,,,,";
    end_row(csv, metrics, row.metrics);
  }
  for (const JobRow& row : summary.host_functions) {
    csv << "function," << csv_text(row.label) << ",function,," << row.timing.seconds << ",,,,,,,";
    end_row(csv, metrics, {});
  }
  for (const MemoryRow& row : summary.memory) {
    csv << "memory," << csv_text(row.space.name) << ",peak,,," << row.space.peak_bytes << ",,,,,,";
    end_row(csv, metrics, {});
  }
  return csv.str();
}

std::string to_folded(const Summary& summary) {
  std::string text;
  for_each_stack(summary, [&](const Stack& stack, double seconds) {
    for (const std::string_view name : stack) text += folded_frame(name) + ';';
    text.back() = ' ';
    text += rounded_text(seconds * 1e9) + '\n';
  });
  return text;
}

std::string to_speedscope(const Summary& summary) {
  const auto append = [](std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ",") + item;
  };
  std::map<std::string_view, std::size_t> frame_by_name;
  std::string frames;
  std::string samples;
  std::string weights;
  double total = 0;
  for_each_stack(summary, [&](const Stack& stack, double seconds) {
    std::string sample;
    for (const std::string_view name : stack) {
      const auto [frame, is_new] = frame_by_name.try_emplace(name, frame_by_name.size());
      if (is_new) append(frames, R"({"name":)" + json_string(printable(name)) + '}');
      append(sample, std::to_string(frame->second));
    }
    append(samples, '[' + sample + ']');
    append(weights, std::to_string(seconds * 1e6));
    total += seconds * 1e6;
  });
  const std::size_t ranks = summary.rank_count();
  const std::string name = ranks > 1 ? "mean of " + counted(ranks, "rank") : summary.whole();
  return R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"kp",)"
         R"("shared":{"frames":[)" +
         frames + R"(]},"profiles":[{"type":"sampled","name":)" + json_string(name) +
         R"(,"unit":"microseconds","startValue":0,"endValue":)" + std::to_string(total) +
         R"(,"samples":[)" + samples + R"(],"weights":[)" + weights + "]}]}\n";
}

}  // namespace kp
