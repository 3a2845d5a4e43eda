// The commands that read runs: report, diff, scale and export.
#include "cli/commands/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "base/text/name_pattern.hpp"
#include "cli/commands/console.hpp"
#include "cli/input/input_files.hpp"

namespace kp::cli {
namespace {

std::function<bool(const std::string&)> name_pattern(const std::string& text) {
  try {
    const NamePattern pattern(text, NamePattern::Covers::part);
    return [pattern](const std::string& name) { return pattern.matches(name).value(); };
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(std::string("--match: ") + error.what());
  }
}

std::string option_text(const char* name, const std::optional<Instant>& instant) {
  return instant ? formatted(" {} {}{}", name, instant->amount, instant->is_percent ? "%" : "")
                 : "";
}

bool is_in_seconds(const std::optional<Instant>& instant) {
  return instant && !instant->is_percent;
}

void refuse_fixed_end(const Selection& selection, const std::string& comparer) {
  if (!is_in_seconds(selection.to)) return;
  throw std::runtime_error(comparer +
                           " cannot go with --to in seconds, which makes a slow run as short as a "
                           "fast one. Give a percentage, or pick a region with --focus");
}

/// For outputs that a person may not read.
void tell_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell("warning: " + warning);
}

/// A forgotten file name makes the first input the output, and that may be a week's work.
void save(const std::string& path, const std::string& contents) {
  if (std::filesystem::is_regular_file(path) && is_input_file(path)) {
    throw std::runtime_error(path + ": this is a run's own file, so it is not overwritten");
  }
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

void save_page(const std::string& path, const std::string& page) {
  save(path, page);
  show("Open " + printable(path) + " in a browser. It needs no network.\n");
}

/// Removes those that the user has silenced, and returns how many they were.
std::size_t remove_ignored(std::vector<Finding>& findings, const Summary& summary,
                           const std::vector<IgnoredFindings>& ignored) {
  if (ignored.empty()) return 0;
  const KernelNames names{&summary};
  const auto is_ignored = [&](const Finding& finding) {
    return std::any_of(ignored.begin(), ignored.end(),
                       [&](const IgnoredFindings& rule) { return rule.covers(finding, names); });
  };
  const std::size_t all = findings.size();
  findings.erase(std::remove_if(findings.begin(), findings.end(), is_ignored), findings.end());
  return all - findings.size();
}

std::vector<Finding> wanted_findings(const Summary& summary, const ReportOptions& options) {
  std::vector<Finding> findings = find_findings(summary);
  remove_ignored(findings, summary, options.ignored);
  return findings;
}

}  // namespace

void show_report(const Summary& summary, const ReportOptions& options) {
  const TextStyle style = stdout_style(options.full_names);
  std::vector<Finding> findings = find_findings(summary);
  ReportView view = options.view;
  view.ignored = remove_ignored(findings, summary, options.ignored);
  show(to_report_text(summary, findings, view, style));
  if (!options.view.fits_one_screen()) return;
  // Not wrapped, so that it can be copied.
  const std::string path = options.paths.size() == 1 ? shell_word(options.paths[0]) : "PATH...";
  const std::string focus = summary.focus.empty() ? "" : " --focus " + shell_word(summary.focus);
  const std::string window =
      option_text("--from", options.selection.from) + option_text("--to", options.selection.to);
  const std::string next = "Next: kp report " + printable(path + focus) + window + " --tree";
  const std::string others = " (or --all, --match REGEX, --html OUT)";
  show('\n' + next + (next.size() + others.size() <= style.width ? others : "") + '\n');
}

int report_command(ReportOptions options) {
  // A bad pattern fails before thousands of files are read.
  if (options.match) options.view.match = name_pattern(*options.match);
  const Summary summary = read_summary(options.paths, options.selection);
  if (options.json) {
    tell_warnings(summary.warnings);
    show(to_report_json(summary, wanted_findings(summary, options)));
  } else if (options.html) {
    tell_warnings(summary.warnings);
    save_page(*options.html, to_html(summary, wanted_findings(summary, options)));
  } else {
    show_report(summary, options);
  }
  return 0;
}

int diff_command(const DiffOptions& options) {
  if (options.gates.time) refuse_fixed_end(options.selection, "a gate on time");
  const Repeats before = read_repeats(options.before, options.selection);
  const Comparison comparison =
      compare(before, read_repeats(options.after, options.selection), options.gates);
  if (options.json) {
    tell_warnings(comparison.warnings);
    show(to_diff_json(comparison));
  } else if (options.markdown) {
    show(to_diff_markdown(comparison, options.all, options.full_names));
  } else {
    show(to_diff_text(comparison, options.all, stdout_style(options.full_names)));
  }
  return comparison.failures().empty() ? 0 : gate_status;
}

int scale_command(const ScaleOptions& options) {
  refuse_fixed_end(options.selection, "kp scale");
  std::vector<ScalingRun> runs;
  runs.reserve(options.runs.size());
  for (const std::string& path : options.runs)
    runs.emplace_back(path, read_repeats(path, options.selection));
  Scaling scaling = scaling_of(std::move(runs), options.question);
  if (is_in_seconds(options.selection.from))
    scaling.warnings.emplace_back(
        "--from takes the same seconds off each run. Unless their start-up took just that long, "
        "the efficiencies are wrong.");
  if (options.json || options.csv || options.html) tell_warnings(scaling.warnings);
  if (options.json) {
    show(to_scale_json(scaling));
  } else if (options.csv) {
    show(to_scale_csv(scaling));
  } else if (options.html) {
    save_page(*options.html, to_scale_html(scaling));
  } else {
    show(to_scale_text(scaling, options.all, stdout_style(options.full_names)));
  }
  return 0;
}

int export_command(const ExportOptions& options) {
  const std::map<std::string, std::string (*)(const Summary&)> formats{
      {"folded", to_folded},
      {"speedscope", to_speedscope},
      {"pprof", to_pprof},
      {"hatchet", to_hatchet},
      {"csv", to_csv}};
  const auto format = formats.find(options.format);
  if (format == formats.end())
    throw std::runtime_error("--format: \"" + options.format + "\" is not " + export_format_names);
  if (options.format == "pprof" && options.output.empty() && isatty(STDOUT_FILENO) == 1)
    throw std::runtime_error("pprof's format is binary, so name a file for it with -o FILE");
  const Summary summary = read_summary(options.paths, options.selection);
  tell_warnings(summary.warnings);
  if (options.output.empty()) {
    show(format->second(summary));
  } else {
    save(options.output, format->second(summary));
  }
  return 0;
}

}  // namespace kp::cli
