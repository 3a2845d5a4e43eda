#include "cli/analysis/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <stdexcept>
#include <tuple>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"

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
}

void work_out_cells(ScalingRow& row, const ScalingSeries& series, bool is_weak) {
  const double first = row.cells.front().seconds;
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    ScalingCell& cell = row.cells[index];
    const double growth = series.runs[index].resources / series.runs.front().resources;
    const double perfect = is_weak ? first : first / growth;
    if (series.has_efficiency()) cell.lost_seconds = cell.seconds - perfect;
    constexpr double least_seconds = 1e-9;
    if (first < least_seconds || cell.seconds < least_seconds) continue;
    cell.speedup = growth * perfect / cell.seconds;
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
    for (const auto& [part, id, name, seconds] : series.runs[index].times) {
      if (part == ScalingPart::gpu_budget && !all_on_gpu) continue;
      const std::string_view kernel = part == ScalingPart::kernel ? std::string_view(name) : "";
      const auto [place, is_new] = places.try_emplace({part, id, kernel}, rows.size());
      if (is_new) rows.push_back({part, id, name, std::vector<ScalingCell>(series.runs.size())});
      rows[place->second].cells[index].seconds += seconds;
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

/// The row of that part that loses the most time in the run, if any loses some.
std::optional<std::size_t> worst_row(const ScalingSeries& series, ScalingPart part,
                                     std::size_t run) {
  std::optional<std::size_t> worst;
  double most = 0;
  for (std::size_t index = 0; index < series.rows.size(); ++index) {
    const double lost = series.rows[index].cells[run].lost_seconds.value_or(0);
    if (series.rows[index].part != part || lost <= most) continue;
    worst = index;
    most = lost;
  }
  return worst;
}

std::string loss_text(const ScalingCell& cell) {
  return seconds_text(*cell.lost_seconds) +
         (cell.efficiency ? ", at " + rounded_text(100 * *cell.efficiency) + "% efficiency" : "");
}

/// The rows of a budget do not overlap, so the blame goes to one of them first, and from there to a
/// kernel. On a GPU the host's fences only wait for the kernels, so the GPU's budget decides.
void find_limit(ScalingSeries& series, const KernelNames& names) {
  const std::vector<ScalingCell>& whole = series.rows.front().cells;
  const auto poor = std::find_if(whole.begin(), whole.end(), [](const ScalingCell& cell) {
    return cell.efficiency && std::round(100 * *cell.efficiency) < 100 * least_good_efficiency;
  });
  if (poor == whole.end()) {
    if (whole.back().efficiency)
      series.verdict =
          formatted("The efficiency stays at {}% or more, up to {}.",
                    rounded_text(100 * least_good_efficiency), series.runs.back().label);
    return;
  }
  const auto run = static_cast<std::size_t>(poor - whole.begin());
  const bool on_gpu =
      std::any_of(series.runs.begin(), series.runs.end(),
                  [](const ScalingRun& each) { return each.timing == TimingMethod::device; });
  series.limit = {run, 0};
  series.verdict = formatted(
      "The efficiency first falls below {}% at {}, to {}%: that run takes {} longer than with "
      "perfect scaling.",
      rounded_text(100 * least_good_efficiency), series.runs[run].label,
      rounded_text(100 * *poor->efficiency), seconds_text(*poor->lost_seconds));
  // The budgets are the average rank's, so they lack what the longest rank adds to that.
  const double overhang = series.runs[run].overhang_seconds;
  if (overhang > *poor->lost_seconds / 2) {
    series.verdict += " The ranks are out of balance: the longest runs " + seconds_text(overhang) +
                      " longer than the mean.";
    return;
  }
  const auto kernel = worst_row(series, ScalingPart::kernel, run);
  if (const auto in_budget =
          worst_row(series, on_gpu ? ScalingPart::gpu_budget : ScalingPart::budget, run)) {
    const ScalingRow& row = series.rows[*in_budget];
    series.limit->row = *in_budget;
    series.verdict += formatted(" On the average rank, \"{}\" loses the most: {}.", row.name,
                                loss_text(row.cells[run]));
    const double imbalance = series.runs[run].imbalance_seconds;
    if (row.id == "mpi" && imbalance > *row.cells[run].lost_seconds / 2) {
      series.verdict += " The ranks are out of balance: outside MPI, the slowest takes " +
                        seconds_text(imbalance) + " longer than the mean.";
    }
    if (row.id != "kernels") return;
    series.limit->row = kernel.value_or(*in_budget);
  } else if (on_gpu) {
    series.verdict += " Without the GPU's budget in every run, kp cannot say where all that went.";
  }
  if (!kernel) return;
  const ScalingRow& row = series.rows[*kernel];
  series.verdict += formatted(" Of the kernels, \"{}\" loses the most: {}.", names.of(row.name),
                              loss_text(row.cells[run]));
}

void add_warnings(const ScalingSeries& series, const Keys& resources, Scaling& scaling) {
  const std::string where = series.name.empty() ? "" : " with " + series.name;
  if (series.runs.size() == 1)
    scaling.warnings.push_back(formatted("{} is the only run{}, so it is compared with none.",
                                         series.runs[0].path, where));
  for (const std::string& key : varying_keys(series.runs)) {
    if (scaling.is_weak || !series.has_efficiency() || !is_tag(key) || key == resources.front())
      continue;
    scaling.warnings.push_back(
        formatted("The runs{} also differ in \"{}\". Strong scaling needs one problem: if it "
                  "grows, add --weak.",
                  where, key));
  }
  const auto is_timed_otherwise = [&](const ScalingRun& run) {
    return run.timing != series.runs.front().timing;
  };
  if (std::any_of(series.runs.begin(), series.runs.end(), is_timed_otherwise))
    scaling.warnings.push_back(
        formatted("The runs{} were timed in different ways, so their kernels and budgets may not "
                  "be comparable.",
                  where));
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
    study::find_limit(series, scaling.kernel_names);
    study::add_warnings(series, resources, scaling);
  }
  if (question.is_weak && std::none_of(scaling.series.begin(), scaling.series.end(),
                                       std::mem_fn(&ScalingSeries::has_efficiency)))
    throw std::runtime_error("--weak needs runs of one series that differ in " + scaling.resource +
                             " (--by KEY picks other resources)");
  return scaling;
}

}  // namespace kp
