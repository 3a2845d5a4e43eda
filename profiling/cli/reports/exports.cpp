// The formats of `kp export`.
#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <map>
#include <protozero/pbf_builder.hpp>
#include <sstream>

#include "base/text/escape.hpp"
#include "base/text/units.hpp"
#include "cli/reports/csv_text.hpp"
#include "cli/reports/json_text.hpp"
#include "cli/reports/reports.hpp"

namespace kp {
namespace {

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

/// The fields of pprof's profile.proto that kp writes.
namespace pprof {
using Field = protozero::pbf_tag_type;
enum class Profile : Field { sample_type = 1, sample, mapping, location, function, string_table };
enum class ValueType : Field { type = 1, unit };
enum class Sample : Field { location_id = 1, value };
enum class Mapping : Field { id = 1, filename = 5, has_functions = 7 };
enum class Location : Field { id = 1, mapping_id, line = 4 };
enum class Line : Field { function_id = 1 };
enum class Function : Field { id = 1, name };

class Writer {
 public:
  Writer(std::string& bytes, std::string_view program) : profile_(bytes) {
    add_string("");  // The format demands it.
    const std::int64_t time = add_string("time");
    const std::int64_t nanoseconds = add_string("nanoseconds");
    const std::int64_t filename = add_string(program);
    {
      protozero::pbf_builder<ValueType> type(profile_, Profile::sample_type);
      type.add_int64(ValueType::type, time);
      type.add_int64(ValueType::unit, nanoseconds);
    }
    // Without a mapping that has its functions, pprof looks for a binary to symbolize.
    protozero::pbf_builder<Mapping> mapping(profile_, Profile::mapping);
    mapping.add_uint64(Mapping::id, mapping_id);
    mapping.add_int64(Mapping::filename, filename);
    mapping.add_bool(Mapping::has_functions, true);
  }

  void add_sample(const Stack& stack, double seconds) {
    std::vector<std::uint64_t> locations;
    for (const std::string_view name : stack) locations.push_back(location_of(name));
    constexpr double most_nanoseconds = 9e18;
    protozero::pbf_builder<Sample> sample(profile_, Profile::sample);
    sample.add_packed_uint64(Sample::location_id, locations.rbegin(), locations.rend());
    sample.add_int64(Sample::value, std::llround(std::min(seconds * 1e9, most_nanoseconds)));
  }

 private:
  static constexpr std::uint64_t mapping_id = 1;

  std::int64_t add_string(std::string_view text) {
    profile_.add_string(Profile::string_table, printable(text));
    return strings_++;
  }

  /// Each name has one function and one location, of the same id.
  std::uint64_t location_of(std::string_view name) {
    const auto [entry, is_new] = ids_.try_emplace(std::string(name), ids_.size() + 1);
    const std::uint64_t id = entry->second;
    if (!is_new) return id;
    const std::int64_t name_index = add_string(name);
    {
      protozero::pbf_builder<Function> function(profile_, Profile::function);
      function.add_uint64(Function::id, id);
      function.add_int64(Function::name, name_index);
    }
    protozero::pbf_builder<Location> location(profile_, Profile::location);
    location.add_uint64(Location::id, id);
    location.add_uint64(Location::mapping_id, mapping_id);
    protozero::pbf_builder<Line>(location, Location::line).add_uint64(Line::function_id, id);
    return id;
  }

  protozero::pbf_builder<Profile> profile_;
  std::int64_t strings_ = 0;
  std::map<std::string, std::uint64_t> ids_;
};
}  // namespace pprof

}  // namespace

std::string to_csv(const Summary& summary) {
  std::ostringstream csv;
  csv << std::setprecision(15)
      << "type,name,kind,calls,seconds,bytes,p50,p99,rank_min,rank_mean,rank_max,slowest_rank";
  std::vector<MetricRow> metrics = summary.metrics.custom_rows();
  for (const MetricKey key : {metric::gpu_margin_seconds, metric::untimed_calls}) {
    if (summary.has_gpu_estimates()) metrics.push_back(summary.metrics.rows()[key.number]);
  }
  for (const MetricRow& metric : metrics)
    csv << ',' << csv_text((metric.is_built_in() ? "" : "metrics.") + metric.id);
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

std::string to_pprof(const Summary& summary) {
  std::string bytes;
  pprof::Writer writer(bytes, summary.run.command.empty() ? "kp" : summary.run.command.front());
  for_each_stack(summary,
                 [&](const Stack& stack, double seconds) { writer.add_sample(stack, seconds); });
  return bytes;
}

std::string to_hatchet(const Summary& summary) {
  const CallTree tree = summary.flame_tree();
  const auto children = children_of(tree);
  std::vector<JsonValue> items(tree.size());
  std::vector<double> inclusive(tree.size());
  for (std::size_t index = tree.size(); index-- > 0;) {  // Children come after their parent.
    const CallNode& node = tree[index];
    auto child_items = JsonValue::array();
    double nested = 0;
    for (const std::size_t child : children[index]) {
      nested += inclusive[child];
      child_items.push_back(std::move(items[child]));
    }
    // Hatchet sums the exclusive times anew after a filter, so the inclusive ones must agree.
    inclusive[index] = std::max(nested, summary.per_rank(node.timing.seconds));
    JsonValue& item = items[index];
    item["frame"] = {{"name", index == 0 ? '(' + summary.whole() + ')' : printable(node.label)},
                     {"type", kind_name(node.kind)}};
    item["metrics"] = {{"time", to_nanoseconds(inclusive[index] - nested)},
                       {"time (inc)", to_nanoseconds(inclusive[index])},
                       {"calls", summary.per_rank(node.timing.calls)}};
    item["children"] = std::move(child_items);
  }
  auto roots = JsonValue::array();
  roots.push_back(std::move(items[0]));
  return json_text(roots, JsonLayout::one_line);
}

}  // namespace kp
