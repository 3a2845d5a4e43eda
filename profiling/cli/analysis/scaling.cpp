#include "cli/analysis/scaling.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <stdexcept>
#include <tuple>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "cli/analysis/scaling_verdict.hpp"

namespace kp {
namespace study {
namespace {

using Keys = std::vector<std::string>;
using Runs = std::vector<ScalingRun>;

/// Empty if the run lacks it.
std::string value_of(const ScalingRun& run, const std::string& key) {
  const auto entry = run.parameters.find(key);
  return entry == run.parameters.end() ? "" : entry->second;
}

bool is_tag(const std::string& key) { return key != "ranks" && key != "threads"; }

/// The parameters in which the runs differ: ranks and threads first.
Keys varying_keys(const Runs& runs) {
  std::set<std::string> keys;
  for (const ScalingRun& run : runs) {
    for (const auto& [key, value] : run.parameters) {
      const auto differs = [&, key = key, value = value](const ScalingRun& other) {
        return value_of(other, key) != value;
      };
      if (std::any_of(runs.begin(), runs.end(), differs)) keys.insert(key);
    }
  }
  Keys ordered(keys.begin(), keys.end());
  std::stable_partition(ordered.begin(), ordered.end(), std::not_fn(is_tag));
  return ordered;
}

std::string pairs_text(const ScalingRun& run, const Keys& keys) {
  Keys pairs;
  for (const std::string& key : keys) {
    if (run.parameters.count(key) > 0) pairs.push_back(key + '=' + value_of(run, key));
  }
  return joined(pairs, " ");
}

/// The parameters whose product is a run's resources.
Keys resource_keys(const Runs& runs, const ScalingQuestion& question) {
  if (question.resource) return {*question.resource};
  Keys keys = varying_keys(runs);
  keys.erase(std::find_if(keys.begin(), keys.end(), is_tag), keys.end());
  return keys.empty() ? Keys{"ranks"} : keys;
}

double resources_of(const ScalingRun& run, const Keys& keys) {
  double product = 1;
  for (const std::string& key : keys) {
    if (run.parameters.count(key) == 0)
      throw std::runtime_error(
          formatted("{}: the run does not say its \"{}\" (kp run --tag sets one, and kp scale --by "
                    "picks another)",
                    run.path, key));
    constexpr double most = 1e15;  // So that no ratio overflows.
    const double amount = parse_number(value_of(run, key)).value_or(0);
    if (amount < 1 / most || amount > most)
      throw std::runtime_error(formatted("{}: {} is no amount of resources, such as 4", run.path,
                                         pairs_text(run, {key})));
    product *= amount;
  }
  return product;
}

/// A tag may grow with the resources, as a weak study's size does. It starts a series of its own
/// only if it tells apart two runs with the same resources.
Keys series_keys(const Runs& runs, const Keys& resource_keys) {
  std::map<double, Runs> by_resources;
  for (const ScalingRun& run : runs) by_resources[run.resources].push_back(run);
  std::set<std::string> keys;
  for (const auto& [resources, alike] : by_resources) {
    if (by_resources.size() == 1) break;  // Then the tags are all there is to compare.
    for (const std::string& key : varying_keys(alike)) {
      // Ranks grow with any resource but the threads.
      const bool is_resource = std::count(resource_keys.begin(), resource_keys.end(), key) > 0 ||
                               (key == "ranks" && resource_keys != Keys{"threads"});
      if (!is_resource) keys.insert(key);
    }
  }
  return {keys.begin(), keys.end()};
}

void label_runs(Runs& runs, const Keys& resources) {
  Keys keys = varying_keys(runs);
  if (keys.empty()) keys = resources;
  const bool resources_vary = runs.front().resources != runs.back().resources;
  std::map<std::string, const ScalingRun*> by_label;
  for (ScalingRun& run : runs) {
    run.label = pairs_text(run, keys);
    Keys values;
    for (const std::string& key : resources_vary ? resources : keys)
      values.push_back(value_of(run, key));
    run.heading = joined(values, resources_vary ? "x" : ",");
    if (const auto [twin, is_new] = by_label.try_emplace(run.label, &run); !is_new) {
      throw std::runtime_error(formatted(
          "{} and {} have the same ranks, threads and tags. Tell them apart with kp run --tag "
          "KEY=VALUE, or record repeats with kp run --repeat N",
          twin->second->path, run.path));
    }
  }
  // Runs with the same resources are in the same order, however they were given.
  const auto order = [](const ScalingRun& run) {
    return std::tuple(run.resources, parse_number(value_of(run, "ranks")), run.label);
  };
  if (!resources_vary) return;
  std::sort(runs.begin(), runs.end(), [&](auto& a, auto& b) { return order(a) < order(b); });
  std::set<std::string> headings;
  for (const ScalingRun& run : runs) headings.insert(run.heading);
  for (ScalingRun& run : runs)
    run.heading = headings.size() < runs.size() ? run.label : run.heading;
}

void work_out_cells(ScalingRow& row, const ScalingSeries& series, bool is_weak) {
  constexpr double least_seconds = 1e-9;
  // One rank spends next to nothing in MPI, and against that any time would be 0% efficient.
  const double least_share = row.part == ScalingPart::kernel ? 0 : 0.01;
  const double least_first =
      std::max(least_seconds, least_share * series.runs.front().times.front().seconds);
  const double first = row.cells.front().seconds;
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    ScalingCell& cell = row.cells[index];
    if (cell.lacks_calls || row.cells.front().lacks_calls) continue;
    const double perfect = series.perfect_seconds(first, index, is_weak);
    if (series.has_efficiency()) cell.lost_seconds = cell.seconds - perfect;
    if (first < least_first || cell.seconds < least_seconds) continue;
    cell.speedup = series.growth_at(index) * perfect / cell.seconds;
    if (series.has_efficiency()) cell.efficiency = perfect / cell.seconds;
  }
}

double longest_time(const ScalingRow& row) {
  double seconds = 0;
  for (const ScalingCell& cell : row.cells) seconds = std::max(seconds, cell.seconds);
  return seconds;
}

bool has_gpu_budget(const ScalingRun& run) {
  return std::any_of(run.times.begin(), run.times.end(),
                     [](const ScalingTime& time) { return time.part == ScalingPart::gpu_budget; });
}

std::vector<ScalingRow> rows_of(const ScalingSeries& series, bool is_weak) {
  const bool all_on_gpu = std::all_of(series.runs.begin(), series.runs.end(), has_gpu_budget);
  std::vector<ScalingRow> rows;
  std::map<std::tuple<ScalingPart, std::string_view, std::string_view>, std::size_t> places;
  for (std::size_t index = 0; index < series.runs.size(); ++index) {
    for (const auto& [part, id, name, seconds, margin, lacks_calls] : series.runs[index].times) {
      if (part == ScalingPart::gpu_budget && !all_on_gpu) continue;
      const std::string_view kernel = part == ScalingPart::kernel ? std::string_view(name) : "";
      const auto [place, is_new] = places.try_emplace({part, id, kernel}, rows.size());
      if (is_new) rows.push_back({part, id, name, std::vector<ScalingCell>(series.runs.size())});
      ScalingCell& cell = rows[place->second].cells[index];
      cell.seconds += seconds;
      cell.lacks_calls = cell.lacks_calls || lacks_calls;
      if (margin) cell.margin_seconds = cell.margin_seconds.value_or(0) + *margin;
    }
  }
  const auto is_kernel_row = [](const ScalingRow& row) { return row.part == ScalingPart::kernel; };
  std::stable_sort(
      std::find_if(rows.begin(), rows.end(), is_kernel_row), rows.end(),
      [](const ScalingRow& a, const ScalingRow& b) { return longest_time(a) > longest_time(b); });
  const auto is_unused = [](const ScalingRow& row) {
    return row.part == ScalingPart::budget && longest_time(row) == 0;
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_unused), rows.end());
  for (ScalingRow& row : rows) work_out_cells(row, series, is_weak);
  return rows;
}

template <class Property>
bool differ_in(const Runs& runs, Property property) {
  return std::any_of(runs.begin(), runs.end(), [&](const ScalingRun& run) {
    return std::invoke(property, run) != std::invoke(property, runs.front());
  });
}

std::string program_of(const ScalingRun& run) { return run.command.empty() ? "" : run.command[0]; }

/// Kokkos's own arguments set the resources, and not the problem.
Keys problem_arguments_of(const ScalingRun& run) {
  Keys words;
  std::copy_if(run.command.begin(), run.command.end(), std::back_inserter(words),
               [](const std::string& word) { return !starts_with(word, "--kokkos-"); });
  return words;
}

/// Each is the end of a sentence on why the runs' efficiencies may mean nothing.
std::vector<std::string> doubts_about(const ScalingSeries& series, const Keys& resources,
                                      bool is_weak) {
  const Runs& runs = series.runs;
  std::vector<std::string> doubts;
  if (differ_in(runs, &ScalingRun::timing))
    doubts.emplace_back(
        "were timed in different ways, so their kernels and budgets may not be comparable.");
  if (!series.has_efficiency()) return doubts;
  if (differ_in(runs, &ScalingRun::platform))
    doubts.emplace_back("differ in their back end or their model of GPU.");

  Keys differences;
  for (const std::string& key : varying_keys(runs)) {
    if (is_tag(key) && key != resources.front()) differences.push_back('"' + key + '"');
  }
  if (differ_in(runs, program_of)) {
    doubts.emplace_back("are of different programs.");
  } else if (differences.empty() && !is_tag(resources.front()) &&
             differ_in(runs, problem_arguments_of)) {
    differences.emplace_back("their arguments");
  }
  if (!is_weak && !differences.empty()) {
    doubts.push_back("also differ in " + joined(differences, " and ") +
                     ". Strong scaling needs one problem: if it grows, add --weak.");
  }
  // Of two weak studies, a size that both have makes a series of its own.
  const bool may_share_a_size = series.name.find_first_of("0123456789") != std::string::npos;
  if (is_weak && differences.empty() && may_share_a_size) {
    doubts.emplace_back(
        "have no tag that grows. If they have the same problem, this is no weak scaling: give each "
        "study a kp scale of its own.");
  }
  return doubts;
}

void add_warnings(const ScalingSeries& series, const Keys& resources, Scaling& scaling) {
  const std::string where = series.name.empty() ? "" : " with " + series.name;
  if (series.runs.size() == 1)
    scaling.warnings.push_back(formatted("{} is the only run{}, so it is compared with none.",
                                         series.runs[0].path, where));
  for (const std::string& doubt : doubts_about(series, resources, scaling.is_weak))
    scaling.warnings.push_back(formatted("The runs{} {}", where, doubt));
  for (const ScalingRun& run : series.runs) {
    for (const std::string& warning : run.warnings)
      scaling.warnings.push_back(run.path + ": " + warning);
  }
}

KernelNames names_of(const Runs& runs) {
  Summary all;
  for (const ScalingRun& run : runs)
    all.kernels.insert(all.kernels.end(), run.kernel_labels.begin(), run.kernel_labels.end());
  return {&all};
}

}  // namespace
}  // namespace study

Scaling scaling_of(std::vector<ScalingRun> runs, const ScalingQuestion& question) {
  if (runs.size() < 2) throw std::runtime_error("kp scale needs two runs or more");
  const study::Keys resources = study::resource_keys(runs, question);
  for (ScalingRun& run : runs) run.resources = study::resources_of(run, resources);
  Scaling scaling{question.is_weak, joined(resources, " x "), {}, {}, study::names_of(runs)};

  const study::Keys series_keys = study::series_keys(runs, resources);
  for (ScalingRun& run : runs) {
    const std::string name = study::pairs_text(run, series_keys);
    auto series = std::find_if(scaling.series.begin(), scaling.series.end(),
                               [&](const ScalingSeries& each) { return each.name == name; });
    if (series == scaling.series.end()) series = scaling.series.insert(series, {name, {}, {}});
    series->runs.push_back(std::move(run));
  }
  for (ScalingSeries& series : scaling.series) {
    sort_largest_first(series.runs, [](const ScalingRun& run) { return -run.resources; });
    study::label_runs(series.runs, resources);
    series.rows = study::rows_of(series, question.is_weak);
    find_limit(series, question.is_weak, scaling.kernel_names);
    study::add_warnings(series, resources, scaling);
  }
  if (question.is_weak && std::none_of(scaling.series.begin(), scaling.series.end(),
                                       std::mem_fn(&ScalingSeries::has_efficiency)))
    throw std::runtime_error("--weak needs runs of one series that differ in " + scaling.resource +
                             " (--by KEY picks other resources)");
  return scaling;
}

}  // namespace kp
