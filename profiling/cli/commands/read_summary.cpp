#include "cli/commands/commands.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <set>
#include <thread>

#include "cli/analysis/summary_builder.hpp"
#include "cli/commands/console.hpp"
#include "cli/input/find_inputs.hpp"
#include "cli/input/read_inputs.hpp"

namespace kp::cli {
namespace {

using InputPaths = std::vector<std::filesystem::path>;

/// Parsing takes most of the time, so other threads do it for the next few files.
class ReadAhead {
 public:
  explicit ReadAhead(const InputPaths& files) : next_(files.begin()), end_(files.end()) {}

  /// In the order of the files.
  Input take() {
    while (next_ != end_ && (reading_.empty() || has_room_for(*next_))) start(*next_++);
    auto [input, bytes] = std::move(reading_.front());
    reading_.pop_front();
    bytes_ -= bytes;
    return input.get();
  }

 private:
  static constexpr std::uintmax_t most_bytes = 4 << 20;  // Parsed, they take some 20 times that.
  static constexpr std::uintmax_t least_bytes_for_a_thread = 16 << 10;
  static constexpr unsigned most_threads = 8;

  /// A pipe, or a file that cannot be read, counts as large.
  static std::uintmax_t size_of(const std::filesystem::path& file) {
    std::error_code unknown;
    return std::min(std::filesystem::file_size(file, unknown), most_bytes);
  }

  bool has_room_for(const std::filesystem::path& file) const {
    return reading_.size() < threads_ && bytes_ + size_of(file) <= most_bytes;
  }

  void start(const std::filesystem::path& file) {
    // If it is small, or no thread can be started, the file is read when it is taken.
    const std::uintmax_t bytes = size_of(file);
    const auto policy = bytes < least_bytes_for_a_thread
                            ? std::launch::deferred
                            : std::launch::async | std::launch::deferred;
    reading_.emplace_back(std::async(policy, read_input_file, file), bytes);
    bytes_ += bytes;
  }

  InputPaths::const_iterator next_;
  InputPaths::const_iterator end_;
  unsigned threads_ = std::min(std::thread::hardware_concurrency() + 1, most_threads);
  std::deque<std::pair<std::future<Input>, std::uintmax_t>> reading_;
  std::uintmax_t bytes_ = 0;
};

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
  const InputPaths files = distinct_files(paths);
  ReadAhead reader(files);
  MergedProcesses merged;
  SummaryBuilder builder(selection);
  Progress progress(files.size());
  for (const std::filesystem::path& file : files) {
    progress.advance();
    Input input = reader.take();
    if (const auto* job = std::get_if<JobProfile>(&input)) merged.add(file, *job);
    if (std::holds_alternative<KernelTable>(input) && merged.wrote(file)) continue;
    try {
      std::visit([&](auto& part) { builder.add(std::move(part), file.string()); }, input);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(file.string() + ": " + error.what());
    }
  }
  Summary summary = std::move(builder).finish();
  if (selection.region && summary.tree.size() == 1) {
    throw std::runtime_error((paths.size() == 1 ? paths[0] + ": " : "") + "no region is named \"" +
                             *selection.region + "\" (kp report --all --full-names lists them)");
  }
  return summary;
}

}  // namespace kp::cli
