#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "base/run_mark.hpp"
#include "base/setting_table.hpp"
#include "base/tags.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/commands/run_conclusion.hpp"
#include "cli/input/repeat_folders.hpp"

namespace kp::cli {
namespace {

ToolList tool_list(std::vector<std::string> tools) {
  if (tools.empty()) tools.emplace_back("profile");
  ToolList list;
  for (const std::string& tool : tools) {
    const std::filesystem::path library = library_of_tool(tool);
    if (contains(library.native(), ";")) {
      throw std::runtime_error(library.string() + ": Kokkos cannot load a path that holds a ;");
    }
    if (list.entries.empty()) list.first = library;
    list.has_profile = list.has_profile || contains(library.stem().native(), "kp_profile");
    list.entries += (list.entries.empty() ? "" : ";") + library.string();
  }
  return list;
}

/// What the user should know before the wait begins.
void announce_run(const ToolList& tools, const RunFolder& folder, const std::string& wanted,
                  const Launch& launch) {
  for (const char* name : {new_variable, old_variable}) {
    if (variable(name).empty() || variable(name) == tools.entries) continue;
    tell(name + ('=' + variable(name)) + " is replaced for this run (--tool adds a library)");
  }
  if (contains(tools.entries, ";") && !tools.starts_with_ours()) {
    tell("Kokkos loads only the first tool. Name one of kp's first, and it loads the others.");
  }
  const std::string path = shell_word(folder.path());
  if (!wanted.empty() && folder.path() != wanted) {
    tell(shell_word(wanted) + " already holds results, so this run goes to " + path);
  }
  // If the job is killed, or its nodes share no folder, no rank names the folder at the end.
  if (!launch.is_alone()) tell("when all ranks have ended: kp report " + path);
}

void set_variables(const ToolList& tools, const RunFolder& folder,
                   const std::vector<std::string>& command) {
  std::string command_line;
  for (const std::string& argument : command) command_line += shell_word(argument) + ' ';
  const std::string only =
      folder.share_answer(command_line, [&] { return variable_to_set(command); });
  setenv(old_variable, tools.entries.c_str(), 1);
  setenv(new_variable, tools.entries.c_str(), 1);
  if (only == old_variable) unsetenv(new_variable);
  if (only == new_variable) unsetenv(old_variable);
  // The paths are absolute, since the program may change its working directory. The tuning cache is
  // for later runs, so it stays outside this run's folder unless the working directory is deleted.
  if (variable(setting::tuner_cache_dir.variable).empty()) {
    std::error_code deleted;
    const auto cache =
        std::filesystem::current_path(deleted) / variable(setting::output_dir.variable);
    if (cache.is_absolute()) setenv(setting::tuner_cache_dir.variable, cache.c_str(), 1);
  }
  setenv(setting::output_dir.variable, std::filesystem::absolute(folder.path()).c_str(), 1);
  setenv(run_mark_variable, std::filesystem::absolute(folder.marks_folder()).c_str(), 1);
}

void set_for_profile(const std::string& flag, const Setting& setting, const std::string& value,
                     const ToolList& tools) {
  if (!tools.has_profile) throw std::runtime_error(flag + " needs the profile: add --tool profile");
  setenv(setting.variable, value.c_str(), 1);
}

void set_stall(const std::string& seconds, const ToolList& tools) {
  if (parse_number(seconds).value_or(0) <= 0)
    throw std::runtime_error("--stall: \"" + seconds +
                             "\" is not a number of seconds, such as 300");
  set_for_profile("--stall", setting::stall_seconds, seconds, tools);
}

/// Of two tags with one key the profile keeps the later, so these follow any that are set already.
void set_tags(const std::vector<std::string>& tags, const ToolList& tools) {
  std::string all = variable(setting::tags.variable);
  std::set<std::string_view> keys;
  for (const std::string& text : tags) {
    const std::optional<Tag> tag = parse_tag(text);
    if (!tag || text.find(tag_separator) != std::string::npos)
      throw std::runtime_error(
          formatted("--tag: \"{}\" is not KEY=VALUE without a semicolon, such as size=256", text));
    if (!keys.insert(tag->key).second)
      throw std::runtime_error(formatted("--tag: \"{}\" is given twice", tag->key));
    all += all.empty() ? text : tag_separator + text;
  }
  set_for_profile("--tag", setting::tags, all, tools);
}

void show_run(const Summary& summary, const std::filesystem::path& folder,
              const RunOptions& options) {
  if ((options.counters || options.light) && summary.timing != TimingMethod::device) {
    tell(std::string(options.light ? "--light" : "--counters") +
         " had no effect, since no NVIDIA GPU timed this run's kernels");
  }
  show("\n");
  ReportOptions report{{folder}};
  report.ignored = options.ignored;
  show_report(summary, report);
}

/// An error of kp's from here on is only told: the exit status is the program's all the same.
template <class Work>
void tell_any_error(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    tell(error.what());
  }
}

/// Runs the command several times, each in a subfolder, and stops at the first that fails.
class Repeater {
 public:
  Repeater(const RunOptions& options, const ToolList& tools, const RunFolder& all)
      : options_(options), tools_(tools), all_(all) {}

  Ending run(int repeats) {
    // In `kp run --repeat 5 -- ./app <input`, each repeat must read the file from the same place.
    const off_t start_of_input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (int number = 1; number <= repeats; ++number) {
      tell(formatted("repeat {} of {}", number, repeats));
      if (start_of_input >= 0) lseek(STDIN_FILENO, start_of_input, SEEK_SET);
      if (const std::optional<Ending> failure = run_one(number)) {
        tell(formatted("repeat {} of {} {}, so kp stops", number, repeats, cause_of(*failure)));
        all_.close();
        return *failure;
      }
    }
    all_.close();
    if (fastest_) tell_any_error([&] { show_fastest(); });
    return {};
  }

 private:
  static std::string cause_of(const Ending& failure) {
    if (failure.stop_request != 0) return "was interrupted";
    return failure.status != 0 ? "failed" : "left no profile";
  }

  /// Returns how kp is to end, if no more repeats should follow.
  std::optional<Ending> run_one(int number) {
    const RunFolder folder(all_.path() / repeat_name(number), Launch::of_this_process());
    set_variables(tools_, folder, options_.command);
    Ending ending = run_child(options_.command);
    const bool has_failed = ending.status != 0 || ending.stop_request != 0;
    tell_any_error([&] {
      std::optional<Summary> summary = conclude(tools_, folder, ending, resolver_);
      if (summary && has_failed) show_run(*summary, folder.path(), options_);
      if (summary && !summary->why_not_whole()) keep(std::move(*summary), folder.path());
    });
    std::error_code ignored;
    const bool is_empty = std::filesystem::is_empty(folder.path(), ignored);
    if (!has_failed && !(is_empty && tools_.has_profile)) return std::nullopt;
    if (is_empty && number == 1) {
      std::filesystem::remove(folder.path(), ignored);
    } else {
      std::ofstream(folder.path() / failed_repeat_mark).close();
    }
    if (ending.status == 0 && ending.stop_request != 0) {
      ending.signal = ending.stop_request;
      ending.status = 128 + ending.signal;
    }
    return ending;
  }

  void keep(Summary summary, const std::filesystem::path& folder) {
    times_.push_back(seconds_text(summary.run_seconds.max));
    if (fastest_ && fastest_->run_seconds.max <= summary.run_seconds.max) return;
    fastest_ = std::move(summary);
    fastest_folder_ = folder;
  }

  void show_fastest() const {
    tell("the repeats took " + joined(times_, ", ") + ". This report is of the fastest.");
    show_run(*fastest_, fastest_folder_, options_);
    show("To compare all the repeats: kp diff OLD " + printable(shell_word(all_.path())) + '\n');
  }

  const RunOptions& options_;
  const ToolList& tools_;
  const RunFolder& all_;
  LineResolver resolver_;
  std::vector<std::string> times_;
  std::optional<Summary> fastest_;
  std::filesystem::path fastest_folder_;
};

}  // namespace

int run_command(const RunOptions& options) {
  if (options.command.empty() || starts_with(options.command.front(), "-")) {
    throw std::runtime_error(
        (options.command.empty() ? "no program" : "unknown option " + options.command.front()) +
        "; use kp run [--tool NAME]... [-o DIR] [--merge] -- COMMAND");
  }
  const ToolList tools = tool_list(options.tools);
  if (options.stall_seconds) set_stall(*options.stall_seconds, tools);
  if (options.counters) set_for_profile("--counters", setting::gpu_counters, "on", tools);
  if (options.light) set_for_profile("--light", setting::gpu_light, "on", tools);
  if (!options.tags.empty()) set_tags(options.tags, tools);
  const Launch launch = Launch::of_this_process();
  if (options.repeats && !launch.is_alone()) {
    throw std::runtime_error(
        "--repeat cannot run inside a launcher, since a rank can start MPI only once. Put kp "
        "first, as in: kp run --repeat 5 -- mpirun -np 4 ./app");
  }
  const std::string wanted =
      options.folder.empty() ? variable(setting::output_dir.variable) : options.folder;
  std::optional<RunFolder> folder;
  try {
    folder.emplace(wanted, launch);
  } catch (const std::exception& error) {
    if (launch.is_alone()) throw;
    // The other ranks may be running already, and would go down with this one.
    tell(error.what() + ("; rank " + std::to_string(launch.rank)) + " runs without kp's tools");
    return end_like(run_child(options.command));
  }
  if (launch.rank == 0) announce_run(tools, *folder, wanted, launch);
  if (options.merge) setenv(setting::merge.variable, "1", 1);
  if (options.repeats) return end_like(Repeater(options, tools, *folder).run(*options.repeats));

  set_variables(tools, *folder, options.command);
  const Ending ending = run_child(options.command);
  tell_any_error([&] {
    if (!folder->leave()) return;
    LineResolver resolver;
    if (const auto summary = conclude(tools, *folder, ending, resolver))
      show_run(*summary, folder->path(), options);
  });
  return end_like(ending);
}

}  // namespace kp::cli
