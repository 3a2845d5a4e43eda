#include "base/output_files.hpp"

#include <unistd.h>

#include <atomic>
#include <map>

#include "base/no_cancellation.hpp"
#include "base/reentrant_mutex.hpp"
#include "base/run_mark.hpp"
#include "base/settings.hpp"
#include "base/system/system.hpp"
#include "base/text/strings.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

/// How many names this process has skipped because they were taken. Its first file settles that.
std::atomic<long long> names_skipped{0};
std::atomic<bool> is_name_settled{false};

std::string process_name_after(long long skipped) {
  constexpr long long above_any_pid = 10'000'000;
  return host_name() + '-' + std::to_string(getpid() + skipped * above_any_pid);
}

/// What follows the process's name at the start of `name`, if that is there.
std::optional<std::string> after_process_name(std::string_view name) {
  for (const std::string& process : {process_name_after(0), process_name()}) {
    if (starts_with(name, process + '.') || starts_with(name, process + '-'))
      return std::string(name.substr(process.size()));
  }
  return std::nullopt;
}

bool is_taken(const fs::path& path) {
  std::error_code reported_on_opening;
  return fs::exists(fs::symlink_status(path, reported_on_opening));
}

/// `kp report` takes files that differ only in these endings for one process's, and reads just one.
bool has_reports_of(const fs::path& folder, const std::string& process) {
  return is_taken(folder / (process + std::string(profile_extension))) ||
         is_taken(folder / (process + ".dat")) || is_taken(folder / (process + ".json"));
}

/// Creates the output folder if it is missing. A failure shows when a file in it is opened.
fs::path folder_for_now() {
  std::error_code ignored;
  if (output_folder().empty()) return fs::current_path(ignored);
  fs::create_directories(output_folder(), ignored);
  return output_folder();
}

fs::path temporary_for(const fs::path& path, const std::string& process) {
  return path.native() + '.' + process + ".tmp";
}

struct NewFile {
  fs::path path;
  std::unique_ptr<OutputFile> file;  ///< At `path`, or a temporary file to be renamed to it.
};

void settle_name(long long skipped) {
  if (is_name_settled.exchange(true) || skipped == 0) return;
  names_skipped = skipped;
  rename_run_mark(process_name_after(0));
}

enum class Through : bool { itself, temporary_file };

/// `O_EXCL` is the only lock that all file systems have. Taken on the temporary file, it holds the
/// name until the rename, since one of the two exists at any time.
NewFile create_with_free_name(const fs::path& folder, const std::string& ending, Through through) {
  for (long long skipped = names_skipped;; ++skipped) {
    const std::string process = process_name_after(skipped);
    fs::path path = folder / (process + ending);
    if (is_taken(path) || (!is_name_settled && has_reports_of(folder, process))) continue;
    const bool is_direct = through == Through::itself;
    auto file = std::make_unique<OutputFile>(is_direct ? path : temporary_for(path, process),
                                             OutputFile::IfExists::fail);
    if (file->error() == std::errc::file_exists) continue;
    if (!file->error() && !is_direct && is_taken(path)) {
      unlink(file->path().c_str());
      continue;
    }
    if (!file->error()) settle_name(skipped);
    return {std::move(path), std::move(file)};
  }
}

NewFile create_temporary(std::string_view name, const fs::path& earlier) {
  const fs::path folder = folder_for_now();
  if (const std::optional<std::string> ending = after_process_name(name)) {
    if (earlier.parent_path() != (folder / name).parent_path() || earlier.empty())
      return create_with_free_name(folder, *ending, Through::temporary_file);
    return {earlier, std::make_unique<OutputFile>(temporary_for(earlier, process_name()),
                                                  OutputFile::IfExists::replace)};
  }
  // Several processes with one pid may be writing this file at once.
  NewFile created{folder / name, nullptr};
  for (long long skipped = 0; !created.file || created.file->error() == std::errc::file_exists;) {
    created.file = std::make_unique<OutputFile>(
        temporary_for(created.path, process_name_after(skipped++)), OutputFile::IfExists::fail);
  }
  return created;
}

ReentrantMutex written_mutex;

std::map<std::string, std::string>& written_path_by_name() {
  static auto* const paths = new std::map<std::string, std::string>();
  return *paths;
}

}  // namespace

const fs::path& output_folder() {
  static const auto* const folder = [] {
    auto* path = new fs::path(read_text(setting::output_dir).value_or(""));
    std::error_code deleted;
    if (!path->empty()) *path = fs::current_path(deleted) / *path;
    return path;
  }();
  return *folder;
}

std::string process_name() { return process_name_after(names_skipped); }

std::unique_ptr<OutputFile> create_output_file(std::string_view name) {
  const fs::path folder = folder_for_now();
  const std::optional<std::string> ending = after_process_name(name);
  return ending ? create_with_free_name(folder, *ending, Through::itself).file
                : std::make_unique<OutputFile>(folder / name, OutputFile::IfExists::replace);
}

std::optional<std::string> write_whole_file(std::string_view name, const FileContents& contents,
                                            const fs::path& earlier) {
  const NoCancellation no_cancellation;
  const auto [path, temporary] = create_temporary(name, earlier);
  try {
    contents([&file = *temporary](std::string_view piece) { file.write(piece); });
  } catch (...) {
    unlink(temporary->path().c_str());
    throw;
  }
  temporary->close();
  std::error_code error = temporary->error();
  if (!error) fs::rename(temporary->path(), path, error);
  if (!error) return path.string();
  warn_cannot_write(path, error);
  fs::remove(temporary->path(), error);
  return std::nullopt;
}

std::optional<std::string> write_file(std::string_view name, std::string_view contents) {
  const std::lock_guard lock(written_mutex);
  std::string& earlier =
      written_path_by_name()[after_process_name(name).value_or(std::string(name))];
  std::optional<std::string> path = write_whole_file(
      name, [&](const TextSink& sink) { sink(contents); }, earlier);
  if (path) earlier = *path;
  return path;
}

void keep_written_files() {
  const std::lock_guard lock(written_mutex);
  written_path_by_name().clear();
}

}  // namespace kp
