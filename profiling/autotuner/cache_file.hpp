#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "autotuner/tuning_cache.hpp"

namespace kp::tuning {

/// The cache in the output folder, which all ranks and runs share. One that cannot be understood
/// gets a warning, and is neither used nor replaced.
class CacheFile {
 public:
  CacheFile();

  /// The file is read on the first call.
  const TuningRecord* find(const TuningKey& key);
  /// Lets any update of `key` replace what the file holds.
  void reject(const TuningKey& key);
  /// Lets any update of `key` replace an unfinished search, even one with more trials.
  void outdate_trials(const TuningKey& key) { outdated_.insert(key); }

  /// Adds what is further along than the file's own entries.
  void save(const TuningCache& updates) const;

 private:
  std::optional<TuningCache> read() const;
  /// The file with the updates added, unless that changes nothing.
  std::optional<TuningCache> merged(const TuningCache& updates) const;

  std::filesystem::path path_;
  std::optional<TuningCache> loaded_;
  std::set<TuningKey> rejected_;
  std::set<TuningKey> outdated_;
};

}  // namespace kp::tuning
