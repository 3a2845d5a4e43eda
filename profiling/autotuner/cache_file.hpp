#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "autotuner/problem.hpp"

namespace kp::tuning {

/// The cache in the output folder, which all ranks and runs share. One that cannot be understood
/// gets a warning, and is neither used nor replaced.
class CacheFile {
 public:
  CacheFile();

  /// Lets `problem` take up where its entry left off. The file is read on the first call.
  void resume(Problem& problem);

  /// Adds what is further along than the file's own entries.
  void save(const TuningCache& updates) const;

 private:
  std::optional<TuningCache> read() const;
  /// The file with the updates added, unless that changes nothing.
  std::optional<TuningCache> merged(const TuningCache& updates) const;

  std::filesystem::path path_;
  std::optional<TuningCache> loaded_;
  std::map<TuningKey, Resumed> resumed_;
};

}  // namespace kp::tuning
