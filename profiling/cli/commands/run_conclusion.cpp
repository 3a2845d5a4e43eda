#include "cli/commands/run_conclusion.hpp"

#include <algorithm>
#include <cstring>

#include "base/output_files.hpp"
#include "base/text/strings.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/input/input_files.hpp"
#include "cli/symbols/stored_lines.hpp"

namespace kp::cli {
namespace {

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
void store_lines_of_runs(const std::vector<std::filesystem::path>& folders,
                         LineResolver& resolver) {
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

void tell_why_no_report(const ToolList& tools, const RunFolder& folder, std::error_code write_error,
                        bool was_loaded, bool has_files) {
  if (write_error) {
    return tell("there is no report, since files cannot be written to " +
                shell_word(folder.path()) + ": " + write_error.message() +
                " (-o DIR picks another folder)");
  }
  if (!tools.starts_with_ours()) {
    tell("the first tool is not one of kp's, so kp cannot tell whether Kokkos loaded it");
  } else if (!was_loaded) {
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

std::optional<Summary> conclude(const ToolList& tools, const RunFolder& folder,
                                const Ending& ending, LineResolver& resolver) {
  const std::vector<RunMark> marks = run_marks_in(folder.marks_folder());
  const bool has_inputs = !input_files_in(folder.path()).empty();
  // On a full disk, the core can leave neither a profile nor its mark.
  const bool lacks_output = marks.empty() || (tools.has_profile && !has_inputs);
  const std::error_code write_error = lacks_output ? folder.try_writing() : std::error_code();
  const bool has_files = folder.close();
  if (!ending.started) return std::nullopt;
  if (ending.signal != 0) tell(std::string("the program was killed: ") + strsignal(ending.signal));
  if (has_files) {
    const std::vector<std::filesystem::path> parts = folder.split_runs(marks);
    store_lines_of_runs(parts.empty() ? std::vector{folder.path()} : parts, resolver);
    if (!parts.empty()) {
      tell_parts(parts);
      return std::nullopt;
    }
    if (has_inputs) {
      Summary summary = read_summary({folder.path()});
      store_lines_of_other_ranks(folder.path(), summary.code.lines);
      return summary;
    }
  }
  tell_why_no_report(tools, folder, write_error, !marks.empty(), has_files);
  return std::nullopt;
}

}  // namespace kp::cli
