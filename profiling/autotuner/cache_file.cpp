#include "autotuner/cache_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <fstream>
#include <sstream>
#include <thread>

#include "base/settings.hpp"
#include "formats/format_error.hpp"
#include "kp/output.hpp"

namespace kp::tuning {
namespace {

/// Ranks that rewrite the cache at the same time would drop each other's entries. They cannot
/// damage the file, so a rank goes on without the lock after a while, or if the file system has no
/// locks.
class FileLock {
 public:
  explicit FileLock(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  ~FileLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_;
};

/// The first result stays, so that all ranks of the next run agree on it.
bool is_further_along(const TuningRecord& ours, const TuningRecord& theirs) {
  return !theirs.result &&
         (ours.result || ours.goal != theirs.goal || ours.trials.size() > theirs.trials.size());
}

}  // namespace

CacheFile::CacheFile()
    : path_(read_text(setting::tuner_cache_dir)
                .value_or(read_text(setting::output_dir).value_or(""))) {
  path_ /= "kp-tuning.json";
  std::error_code error;
  // So that it is written where it was read, even if the application changes its directory.
  const std::filesystem::path absolute = std::filesystem::absolute(path_, error);
  if (!error) path_ = absolute;
}

void CacheFile::resume(Problem& problem) {
  if (!loaded_) loaded_ = read().value_or(TuningCache());
  const TuningKey& key = problem.specification().key;
  const auto entry = loaded_->find(key);
  resumed_[key] = entry != loaded_->end() ? problem.resume(entry->second) : Resumed::fully;
  if (resumed_[key] != Resumed::with_no_such_candidate) return;
  warn("the choice for " + key.kernel + " in " + path_.string() +
       " is not among its candidates, and is ignored");
}

std::optional<TuningCache> CacheFile::read() const {
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path_, error).type();
  if (type == std::filesystem::file_type::not_found) return TuningCache();
  try {
    if (error) throw FormatError(error.message());
    if (type != std::filesystem::file_type::regular) throw FormatError("it is not a file");
    const std::ifstream file(path_, std::ios::binary);
    if (!file) throw FormatError(std::generic_category().message(errno));
    std::ostringstream text;
    text << file.rdbuf();
    return from_tuning_json(text.str());
  } catch (const FormatError& failure) {
    warn("cannot use the tuning cache " + path_.string() + ": " + failure.what() +
         ". It is left alone; move it away to start a new one");
    return std::nullopt;
  }
}

std::optional<TuningCache> CacheFile::merged(const TuningCache& updates) const {
  std::optional<TuningCache> cache = read();
  if (!cache) return std::nullopt;
  bool has_changed = false;
  for (const auto& [key, record] : updates) {
    const auto [entry, is_new] = cache->try_emplace(key);
    // A search that could not be resumed is replaced, even if it has more trials.
    const Resumed resumed = resumed_.at(key);
    const bool is_useless = resumed == Resumed::with_no_such_candidate ||
                            (resumed == Resumed::on_another_path && !entry->second.result);
    if (is_new || is_useless || is_further_along(record, entry->second)) {
      entry->second = record;
      has_changed = true;
    }
  }
  return has_changed ? cache : std::nullopt;
}

void CacheFile::save(const TuningCache& updates) const {
  // Most ranks have nothing to add to the first one's, and need not queue.
  if (updates.empty() || !merged(updates)) return;
  std::error_code ignored;  // Writing the file will name the cause.
  std::filesystem::create_directories(path_.parent_path(), ignored);
  const FileLock lock(path_.string() + ".lock");
  if (const std::optional<TuningCache> cache = merged(updates)) {
    write_file(path_.string(), to_tuning_json(*cache));
  }
}

}  // namespace kp::tuning
