// A scaling study for scripts: as JSON, and as CSV.
#include <array>
#include <set>

#include "base/text/strings.hpp"
#include "cli/reports/csv_text.hpp"
#include "cli/reports/json_text.hpp"
#include "cli/reports/reports.hpp"

namespace kp {
namespace scale_data {
namespace {

/// Changes only if a key loses its meaning. New keys do not change it.
constexpr int version = 1;

constexpr std::array<std::pair<const char*, std::optional<double> ScalingCell::*>, 4> figures{
    {{"speedup", &ScalingCell::speedup},
     {"efficiency", &ScalingCell::efficiency},
     {"lost_seconds", &ScalingCell::lost_seconds},
     {"margin_seconds", &ScalingCell::margin_seconds}}};

const char* part_name(ScalingPart part) {
  constexpr std::array names{"run", "budget", "gpu_budget", "kernel"};
  return names.at(static_cast<std::size_t>(part));
}

/// Scripts get a budget's key, which stays, in place of its title.
const std::string& name_of(const ScalingRow& row) {
  return row.part == ScalingPart::kernel ? row.name : row.id;
}
std::string kind_of(const ScalingRow& row) { return row.part == ScalingPart::kernel ? row.id : ""; }

JsonValue run_item(const ScalingRun& run) {
  return {{"path", run.path},
          {"parameters", run.parameters},
          {"resources", run.resources},
          {"repeats", run.repeats},
          {"slowest_repeat_seconds", run.slowest_repeat_seconds}};
}

JsonValue row_item(const ScalingRow& row) {
  JsonValue item{{"type", part_name(row.part)}, {"name", name_of(row)}, {"kind", kind_of(row)}};
  item["seconds"] = array_of(row.cells, [](const ScalingCell& cell) { return cell.seconds; });
  for (const auto& figure : figures) {
    item[figure.first] = array_of(row.cells, [&](const ScalingCell& cell) {
      return cell.*figure.second ? JsonValue(*(cell.*figure.second)) : JsonValue();
    });
  }
  return item;
}

JsonValue series_item(const ScalingSeries& series) {
  JsonValue limit;
  if (series.limit) limit = {{"run", series.limit->run}, {"row", series.limit->row}};
  return {{"name", series.name},
          {"verdict", series.verdict},
          {"limit", limit},
          {"runs", array_of(series.runs, run_item)},
          {"rows", array_of(series.rows, row_item)}};
}

/// `ranks` and `threads`, and then the tags of all runs.
std::vector<std::string> parameter_keys(const Scaling& scaling) {
  std::set<std::string> tags;
  for (const ScalingSeries& series : scaling.series) {
    for (const ScalingRun& run : series.runs) {
      for (const auto& [key, value] : run.parameters) tags.insert(key);
    }
  }
  std::vector<std::string> keys{"ranks", "threads"};
  for (const std::string& key : keys) tags.erase(key);
  keys.insert(keys.end(), tags.begin(), tags.end());
  return keys;
}

/// The cells from `series` to `repeats`. A number has no quotes, and no `'` before its sign.
std::string run_cells(const ScalingSeries& series, const ScalingRun& run,
                      const std::vector<std::string>& keys) {
  std::ostringstream cells;
  cells << std::setprecision(15) << csv_text(series.name) << ',' << csv_text(run.path) << ',';
  for (const std::string& key : keys) {
    if (const auto value = run.parameters.find(key); value != run.parameters.end())
      cells << (parse_number(value->second) ? printable(value->second) : csv_text(value->second));
    cells << ',';
  }
  cells << run.resources << ',' << run.repeats;
  return cells.str();
}

}  // namespace
}  // namespace scale_data

std::string to_scale_json(const Scaling& scaling) {
  return json_text({{"version", scale_data::version},
                    {"scaling", scaling.is_weak ? "weak" : "strong"},
                    {"resource", scaling.resource},
                    {"warnings", scaling.warnings},
                    {"series", array_of(scaling.series, scale_data::series_item)}});
}

std::string to_scale_csv(const Scaling& scaling) {
  using namespace scale_data;
  const std::vector<std::string> keys = parameter_keys(scaling);
  std::ostringstream csv;
  csv << std::setprecision(15) << "series,path,ranks,threads,";
  for (auto tag = keys.begin() + 2; tag != keys.end(); ++tag)
    csv << csv_text("tags." + *tag) << ',';
  csv << "resources,repeats,type,name,kind,seconds";
  for (const auto& figure : figures) csv << ',' << figure.first;
  csv << '\n';
  for (const ScalingSeries& series : scaling.series) {
    for (std::size_t run = 0; run < series.runs.size(); ++run) {
      const std::string start = run_cells(series, series.runs[run], keys);
      for (const ScalingRow& row : series.rows) {
        const ScalingCell& cell = row.cells[run];
        csv << start << ',' << part_name(row.part) << ',' << csv_text(name_of(row)) << ','
            << kind_of(row) << ',' << cell.seconds;
        for (const auto& figure : figures) {
          csv << ',';
          if (cell.*figure.second) csv << *(cell.*figure.second);
        }
        csv << '\n';
      }
    }
  }
  return csv.str();
}

}  // namespace kp
