#include "tool-support/saved_file.hpp"

#include <filesystem>
#include <utility>

#include "base/output_files.hpp"

namespace kp {

std::optional<std::string> SavedFile::write(std::string_view contents) {
  std::optional<std::string> path = write_whole_file(name_, contents, last_path_);
  if (!path) return path;
  std::error_code error;
  if (!last_path_.empty() && !std::filesystem::equivalent(last_path_, *path, error) && !error)
    std::filesystem::remove(last_path_, error);
  last_path_ = *path;
  return path;
}

void SavedFile::remove() {
  std::error_code ignored;
  std::filesystem::remove(std::exchange(last_path_, {}), ignored);
}

}  // namespace kp
