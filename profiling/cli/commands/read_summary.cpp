#include "cli/commands/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <future>
#include <iostream>
#include <set>
#include <thread>

#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/summary_builder.hpp"
#include "cli/commands/console.hpp"
#include "cli/input/input_files.hpp"
#include "cli/input/repeat_folders.hpp"
#include "cli/symbols/resolve.hpp"

namespace kp::cli {
namespace {

using InputPaths = std::vector<std::filesystem::path>;

/// A bar on stderr, if that is a terminal and the files are many.
class Progress {
 public:
  explicit Progress(std::size_t files) : files_(files) {}
  ~Progress() {
    if (is_shown_) std::cerr << "\r\x1b[K";
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance() {
    constexpr std::size_t bar_width = 25;
    if (!is_shown_ || done_++ % (files_ / 100) != 0) return;
    std::cerr << formatted("\rReading [{:{}}] {} of {}",
                           std::string(done_ * bar_width / files_, '#'), bar_width, done_, files_);
  }

 private:
  static constexpr std::size_t least_files = 200;

  std::size_t files_;
  std::size_t done_ = 0;
  bool is_shown_ = files_ >= least_files && is_terminal(STDERR_FILENO);
};

/// Calls `use(file, input)` in the order of `files`. Parsing takes most of the time, so other
/// threads do it for the next few files.
template <class Use>
void read_in_order(const InputPaths& files, Use use) {
  constexpr std::uintmax_t most_bytes = 4 << 20;  // Parsed, they take some 20 times that.
  constexpr std::uintmax_t least_bytes_for_a_thread = 16 << 10;
  constexpr unsigned most_threads = 8;
  const unsigned threads = std::min(std::thread::hardware_concurrency() + 1, most_threads);
  std::deque<std::pair<std::future<Input>, std::uintmax_t>> reading;
  std::uintmax_t bytes_ahead = 0;
  Progress progress(files.size());
  auto next = files.begin();
  for (const std::filesystem::path& file : files) {
    progress.advance();
    for (; next != files.end() && reading.size() < threads; ++next) {
      std::error_code unknown;  // A pipe, or a file that cannot be read, counts as large.
      const std::uintmax_t bytes = std::min(std::filesystem::file_size(*next, unknown), most_bytes);
      if (bytes_ahead + bytes > most_bytes) break;
      // If it is small, or no thread can be started, the file is read when it is used.
      const auto policy = bytes < least_bytes_for_a_thread
                              ? std::launch::deferred
                              : std::launch::async | std::launch::deferred;
      reading.emplace_back(std::async(policy, read_input_file, *next), bytes);
      bytes_ahead += bytes;
    }
    use(file, reading.front().first.get());
    bytes_ahead -= reading.front().second;
    reading.pop_front();
  }
}

InputPaths distinct_files(const std::vector<std::string>& paths) {
  InputPaths files;
  std::set<std::filesystem::path> seen;
  for (std::filesystem::path& file : find_input_files(paths, Prefer::profile)) {
    std::error_code unresolved;  // Reading it will say why, or else it is a pipe.
    if (seen.insert(std::filesystem::canonical(file, unresolved)).second || unresolved)
      files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

Summary read_summary(const std::vector<std::string>& paths, const Selection& selection) {
  MergedProcesses merged;
  SummaryBuilder builder(selection);
  read_in_order(distinct_files(paths), [&](const std::filesystem::path& file, Input input) {
    if (const auto* job = std::get_if<JobProfile>(&input)) merged.add(file, *job);
    if (std::holds_alternative<KernelTable>(input) && merged.wrote(file)) return;
    try {
      std::visit([&](auto& part) { builder.add(std::move(part), file.string()); }, input);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(file.string() + ": " + error.what());
    }
  });
  Summary summary = std::move(builder).finish(resolve_lines);
  const std::string source = paths.size() == 1 ? paths[0] + ": " : "";
  if (summary.window && summary.window->from >= summary.window->to)
    throw std::runtime_error(source + "--from is past the end of the run, at " +
                             seconds_text(summary.window->to));
  if (selection.region && summary.tree.size() == 1) {
    throw std::runtime_error(source + "no region " + (summary.window ? "in this window " : "") +
                             "is named \"" + *selection.region +
                             "\" (kp report --all --full-names lists them)");
  }
  return summary;
}

namespace {

Repeats read_folders(const std::string& path, const InputPaths& folders,
                     const Selection& selection) {
  std::vector<Summary> runs;
  std::vector<LeftOutRepeat> left_out;
  for (const std::filesystem::path& folder : folders) {
    if (std::filesystem::exists(folder / failed_repeat_mark)) {
      left_out.push_back({folder.filename(), "failed or was interrupted"});
    } else if (input_files_in(folder).empty() && !std::filesystem::exists(folder / "part-1")) {
      left_out.push_back({folder.filename(), "left no profile"});
    } else if (Summary run = read_summary({folder}, selection); run.why_not_whole()) {
      left_out.push_back({folder.filename(), std::string(*run.why_not_whole())});
    } else {
      runs.push_back(std::move(run));
    }
  }
  if (runs.empty()) {
    throw std::runtime_error(path + ": no repeat is a whole run: " + left_out.front().name + ' ' +
                             left_out.front().reason);
  }
  try {
    return {std::move(runs), std::move(left_out)};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

}  // namespace

Repeats read_repeats(const std::string& path, const Selection& selection) {
  InputPaths folders = repeat_folders_in(path);
  Repeats repeats = folders.empty() ? Repeats(read_summary({path}, selection))
                                    : read_folders(path, folders, selection);
  folders.emplace_back(path);
  for (const std::filesystem::path& folder : folders) {
    std::error_code is_absent;
    const std::filesystem::path later = folder / numbered_run_name(1);
    if (std::filesystem::is_directory(later, is_absent)) repeats.set_later_run(later);
  }
  return repeats;
}

}  // namespace kp::cli
