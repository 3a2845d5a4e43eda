#include <CLI/CLI.hpp>
#include <climits>
#include <iostream>

#include "base/text/strings.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "core/setup/build_id.hpp"

namespace kp::cli {
namespace {

constexpr const char* paths_help = "Profiles, .dat or timer JSON files, or folders of them";

CLI::Option* add_text(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                      const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

void add_gate(CLI::App& diff, const std::string& name, std::optional<double>& gate,
              const std::string& help) {
  const auto read = [name, &gate](const std::string& text) {
    // Without its sign, 0.1 could be meant as either 0.1% or 10%.
    const auto number =
        ends_with(text, "%") ? parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
    if (!number || *number < 0) {
      throw CLI::ValidationError(name, '"' + text + "\" is not a percentage such as 10%");
    }
    gate = *number / 100;
  };
  diff.add_option_function<std::string>(name, read, help)->type_name("N%");
}

void add_instant(CLI::App& command, const std::string& name, std::optional<Instant>& instant,
                 const std::string& help) {
  const auto read = [name, &instant](const std::string& text) {
    const bool is_percent = ends_with(text, "%");
    const bool has_unit = is_percent || ends_with(text, "s");
    const auto number =
        parse_number(trimmed(std::string_view(text).substr(0, text.size() - (has_unit ? 1 : 0))));
    if (!number || *number < 0 || (is_percent && *number > 100))
      throw CLI::ValidationError(
          name,
          '"' + text + "\" is neither seconds, such as 2.5, nor a share of the run, such as 10%");
    instant = {*number, is_percent};
  };
  command.add_option_function<std::string>(name, read, help)->type_name("T");
}

void add_selection(CLI::App& command, Selection& selection) {
  add_text(command, "--focus", selection.region, "Keep only what is within the region of this name")
      ->type_name("REGION");
  add_instant(command, "--from", selection.from,
              "Leave out the run before T: seconds, or a percentage");
  add_instant(command, "--to", selection.to, "Leave out the run after T");
}

void add_ignore(CLI::App& command, std::vector<IgnoredFindings>& ignored) {
  command
      .add_option_function<std::string>(
          "--ignore", [&ignored](const std::string& text) { ignored.emplace_back(text); },
          "Leave out the findings of that id, or only that on one subject; may be repeated")
      ->trigger_on_parse()
      ->type_name("ID[:SUBJECT]");
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Run a program with tools, then print the report");
  run->add_option("-t,--tool", options.tools, "A name from kp tools, or a library; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  run->add_option("-o,--output", options.folder, "The folder for the files (default: kp-run-N)")
      ->type_name("DIR");
  run->add_flag("--merge", options.merge, "Merge the ranks of an MPI job into one file");
  CLI::Option* counters = run->add_flag("--counters", options.counters,
                                        "Tell how close each GPU kernel is to the GPU's limits");
  run->add_flag("--light", options.light, "Estimate GPU times from short bursts, at little cost")
      ->excludes(counters);
  add_text(*run, "--stall", options.stall_seconds,
           "After this long without progress, say where each thread stands")
      ->type_name("SECONDS");
  const auto read_repeats = [&options](const std::string& text) {
    const long long repeats = parse_integer(text).value_or(0);
    if (repeats < 1 || repeats > INT_MAX - 1)
      throw CLI::ValidationError("--repeat", '"' + text + "\" is not a number of runs, such as 5");
    options.repeats = static_cast<int>(repeats);
  };
  run->add_option_function<std::string>("--repeat", read_repeats,
                                        "Run it N times, for kp diff and kp scale")
      ->type_name("N");
  run->add_option("--tag", options.tags, "Describe the run, for kp scale; may be repeated")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  add_ignore(*run, options.ignored);
  run->prefix_command();
  run->footer("The program follows --, as in: kp run -- mpirun -np 4 ./app input");
  return run;
}

CLI::App* add_report(CLI::App& app, ReportOptions& options) {
  CLI::App* report = app.add_subcommand("report", "Show where time and memory went");
  report->add_option("paths", options.paths, paths_help)->required()->type_name("PATH");
  const std::array views{
      report->add_flag("--tree", options.view.tree, "Show the call tree"),
      report->add_flag("--all", options.view.all, "Show every row"),
      report->add_flag("--full-names", options.full_names, "Shorten no name"),
      add_text(*report, "--match", options.match, "Show the rows whose full name contains a match")
          ->type_name("REGEX")};
  CLI::Option* json = report->add_flag("--json", options.json, "Print every row as JSON");
  CLI::Option* html = add_text(*report, "--html", options.html, "Write a page for a browser");
  html->type_name("OUT")->excludes(json);
  for (CLI::Option* view : views) view->excludes(json, html);
  add_selection(*report, options.selection);
  add_ignore(*report, options.ignored);
  return report;
}

CLI::App* add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App* diff = app.add_subcommand("diff", "Show what changed between two runs");
  diff->add_option("old", options.before, "A file, a run's folder, or a folder of repeats")
      ->required()
      ->type_name("PATH");
  diff->add_option("new", options.after, "Another")->required()->type_name("PATH");
  diff->add_flag("--all", options.all, "Show every row");
  diff->add_flag("--full-names", options.full_names, "Shorten no name");
  CLI::Option* json = diff->add_flag("--json", options.json, "Print every row as JSON");
  diff->add_flag("--markdown", options.markdown, "Print Markdown, as for a pull request")
      ->excludes(json);
  add_selection(*diff, options.selection);
  add_gate(*diff, "--fail-above", options.gates.time,
           "Exit 1 if the run, or a kernel that matters, is slower by more");
  add_gate(*diff, "--fail-memory-above", options.gates.memory,
           "Exit 1 if a peak of the Views, or what is never freed, grew by more");
  add_gate(*diff, "--fail-process-memory-above", options.gates.process_memory,
           "Exit 1 if the process's peak of resident memory grew by more");
  add_gate(*diff, "--fail-count-above", options.gates.counts,
           "Exit 1 if launches, allocations, copies or fences grew by more");
  return diff;
}

CLI::App* add_scale(CLI::App& app, ScaleOptions& options) {
  CLI::App* scale = app.add_subcommand("scale", "Show how runs scale with ranks, threads or a tag");
  scale
      ->add_option("runs", options.runs,
                   "Each is a profile, a run's folder, or a folder of repeats")
      ->required()
      ->type_name("RUN");
  scale->add_flag("--weak", options.question.is_weak, "The problem grows with the resources");
  add_text(*scale, "--by", options.question.resource,
           "What counts as the resources: ranks, threads or a tag (default: ranks x threads)")
      ->type_name("KEY");
  scale->add_flag("--all", options.all, "Show every kernel");
  scale->add_flag("--full-names", options.full_names, "Shorten no name");
  CLI::Option* json = scale->add_flag("--json", options.json, "Print every row as JSON");
  CLI::Option* csv = scale->add_flag("--csv", options.csv, "Print every row as tidy CSV");
  csv->excludes(json);
  add_text(*scale, "--html", options.html, "Write a page with plots")
      ->type_name("OUT")
      ->excludes(json, csv);
  add_selection(*scale, options.selection);
  return scale;
}

CLI::App* add_export(CLI::App& app, ExportOptions& options) {
  CLI::App* command = app.add_subcommand("export", "Convert a run for another program");
  command->add_option("paths", options.paths, paths_help)->required()->type_name("PATH");
  command->add_option("-f,--format", options.format, export_format_names)->required();
  command->add_option("-o,--output", options.output, "Write this file, not stdout")
      ->type_name("FILE");
  add_selection(*command, options.selection);
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Profiles Kokkos programs. To start: kp run -- ./app", "kp");
  app.set_version_flag("--version", "kp " KP_VERSION);
  app.require_subcommand(0, 1);
  RunOptions run_options;
  ReportOptions report_options;
  DiffOptions diff_options;
  ScaleOptions scale_options;
  ExportOptions export_options;
  const CLI::App* run = add_run(app, run_options);
  const CLI::App* report = add_report(app, report_options);
  const CLI::App* diff = add_diff(app, diff_options);
  const CLI::App* scale = add_scale(app, scale_options);
  const CLI::App* convert = add_export(app, export_options);
  std::vector<std::string> to_resolve;
  CLI::App* resolve = app.add_subcommand("resolve", "Store source lines in profiles");
  resolve->add_option("paths", to_resolve, "Profiles, or folders")->required()->type_name("PATH");
  const CLI::App* tools = app.add_subcommand("tools", "List the tools and their settings");

  // The parser must not see the program's arguments, some of which it would take apart.
  char** const end = argv + argc;
  const bool is_run = argc > 1 && argv[1] == std::string_view("run");
  char** const dashes = is_run ? std::find(argv, end, std::string_view("--")) : end;
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(error.what() + std::string(" (see kp --help)"));
  }

  if (run->parsed()) {
    // Without `--`, the program starts at the first argument that is not ours.
    std::vector<std::string>& command = run_options.command = run->remaining();
    command.insert(command.end(), dashes + (command.empty() && dashes != end ? 1 : 0), end);
    return run_command(run_options);
  }
  if (report->parsed()) return report_command(report_options);
  if (diff->parsed()) return diff_command(diff_options);
  if (scale->parsed()) return scale_command(scale_options);
  if (convert->parsed()) return export_command(export_options);
  if (resolve->parsed()) return resolve_command(to_resolve);
  if (tools->parsed()) return tools_command();
  std::cerr << app.help();
  return error_status;
}

}  // namespace
}  // namespace kp::cli

int main(int argc, char** argv) {
  try {
    if (!kp::fits_core())
      throw std::runtime_error(std::string("cannot start: ") + kp::other_build_cause);
    return kp::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    kp::cli::tell(error.what());
    return kp::cli::error_status;
  }
}
