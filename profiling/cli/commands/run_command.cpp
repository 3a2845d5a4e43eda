#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/output_files.hpp"
#include "base/run_mark.hpp"
#include "base/setting_table.hpp"
#include "base/text/strings.hpp"
#include "cli/commands/child_process.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/commands/kokkos_probe.hpp"
#include "cli/commands/run_folder.hpp"
#include "cli/input/input_files.hpp"
#include "cli/symbols/resolve.hpp"
#include "cli/symbols/stored_lines.hpp"

namespace kp::cli {
namespace {

struct ToolList {
  std::string entries;
  bool has_profile = false;
  std::filesystem::path first;

  /// Only kp's own tools leave a mark when they are loaded. Costly: it reads the library.
  bool starts_with_ours() const { return is_kp_tool(first); }
};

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

void tell_never_loaded() {
  tell("Kokkos never loaded the tools, so nothing was recorded. The likely causes:");
  for (const char* cause :
       {"the program does not use Kokkos, or ended before Kokkos::initialize",
        "its Kokkos was built with Kokkos_ENABLE_LIBDL=OFF, or it is linked with -static",
        "a script or --kokkos-tools-libs names other tools",
        "the library could not be opened there (Kokkos then prints why)",
        "a launcher or container dropped the environment: start kp inside it, as in",
        "  mpirun -np 4 kp run -- ./app"}) {
    tell((*cause == ' ' ? "    " : "  - ") + std::string(cause));
  }
}

void tell_parts(const std::vector<std::filesystem::path>& parts) {
  tell("the command made " + std::to_string(parts.size()) + " runs, so each has its own folder:");
  for (const std::filesystem::path& part : parts) {
    tell((input_files_in(part).empty() ? "  ls " : "  kp report ") + shell_word(part));
  }
}

/// The job holds its nodes until kp ends, so a run stores lines in no more profiles than this.
constexpr std::size_t most_profiles_rewritten = 64;

std::vector<std::filesystem::path> profiles_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = input_files_in(folder);
  const auto is_timer_file = [](const std::filesystem::path& file) {
    return !ends_with(file.native(), profile_extension);
  };
  files.erase(std::remove_if(files.begin(), files.end(), is_timer_file), files.end());
  return files;
}

/// A failure costs only the lines, which the report can still find while the program is there.
bool try_storing_lines(const std::filesystem::path& file,
                       const std::function<void(Measurements&)>& add_lines) {
  try {
    store_lines(file, add_lines);
    return true;
  } catch (const std::runtime_error& error) {
    tell(error.what());
    return false;
  }
}

/// The program may be rebuilt before anyone looks at these runs again.
void store_lines_of_runs(const std::vector<std::filesystem::path>& folders) {
  LineResolver resolver;
  const auto resolve = [&](Measurements& profile) { resolver.resolve(profile); };
  std::size_t rewritten = 0;
  for (const std::filesystem::path& folder : folders) {
    std::size_t in_folder = 0;
    for (const std::filesystem::path& file : profiles_in(folder)) {
      if (++in_folder > 1 && rewritten >= most_profiles_rewritten) break;
      if (!try_storing_lines(file, resolve)) return;
      ++rewritten;
    }
  }
}

/// A report joins the lines of all its files. So in a large job, one file can hold them for the
/// rest.
void store_lines_of_other_ranks(const std::filesystem::path& folder, const SourceLines& lines) {
  const std::vector<std::filesystem::path> files = profiles_in(folder);
  if (files.size() <= most_profiles_rewritten) return;
  try_storing_lines(files.front(), [&](Measurements& profile) {
    profile.code.lines.insert(lines.begin(), lines.end());
  });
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

/// Prints the report, or says why there is none.
void conclude(const ToolList& tools, const RunFolder& folder, const Ending& ending,
              const RunOptions& options) {
  const std::vector<RunMark> marks = run_marks_in(folder.marks_folder());
  const bool has_inputs = !input_files_in(folder.path()).empty();
  // On a full disk, the core can leave neither a profile nor its mark.
  const bool lacks_output = marks.empty() || (tools.has_profile && !has_inputs);
  const std::error_code write_error = lacks_output ? folder.try_writing() : std::error_code();
  const bool has_files = folder.close();
  if (!ending.started) return;
  if (ending.signal != 0) tell(std::string("the program was killed: ") + strsignal(ending.signal));
  if (has_files) {
    const std::vector<std::filesystem::path> parts = folder.split_runs(marks);
    store_lines_of_runs(parts.empty() ? std::vector{folder.path()} : parts);
    if (!parts.empty()) return tell_parts(parts);
    if (has_inputs) {
      const Summary summary = read_summary({folder.path()});
      store_lines_of_other_ranks(folder.path(), summary.code.lines);
      show("\n");
      ReportOptions report{{folder.path()}};
      report.ignored = options.ignored;
      return show_report(summary, report);
    }
  }
  if (write_error) {
    return tell("there is no report, since files cannot be written to " +
                shell_word(folder.path()) + ": " + write_error.message() +
                " (-o DIR picks another folder)");
  }
  if (!tools.starts_with_ours()) {
    tell("the first tool is not one of kp's, so kp cannot tell whether Kokkos loaded it");
  } else if (marks.empty()) {
    return tell_never_loaded();
  } else if (tools.has_profile) {
    return tell(
        "the tools were loaded, but left no profile. Unless a message above says why, the program "
        "ended before the first snapshot, "
        "in a way that kp does not catch, such as SIGKILL, SIGHUP or MPI_Abort. Lower "
        "KOKKOS_TOOLS_SNAPSHOT_SECONDS to have one sooner.");
  }
  tell(has_files ? "for the tools' files: ls " + shell_word(folder.path())
                 : "for a report of where the time went, run again with --tool profile");
}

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
  const Launch launch = Launch::of_this_process();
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
  set_variables(tools, *folder, options.command);
  if (options.merge) setenv(setting::merge.variable, "1", 1);

  const Ending ending = run_child(options.command);
  try {
    if (folder->leave()) conclude(tools, *folder, ending, options);
  } catch (const std::exception& error) {
    tell(error.what());  // The exit status is the program's all the same.
  }
  return end_like(ending);
}

}  // namespace kp::cli
