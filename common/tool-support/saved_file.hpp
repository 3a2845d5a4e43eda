#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/output_files.hpp"

namespace kp {

/// A report that is written early in case the run dies, and again later. Only the newest file
/// stays, even if the application has changed its working directory in between.
class SavedFile {
 public:
  explicit SavedFile(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// The path of the file that was written last, or empty.
  const std::string& path() const { return last_path_; }

  /// Works like `write_file`. If it fails, the older file stays.
  std::optional<std::string> write(std::string_view contents) {
    return write_in_pieces([&](const TextSink& sink) { sink(contents); });
  }
  std::optional<std::string> write_in_pieces(const FileContents& contents) {
    std::optional<std::string> path = write_whole_file(name_, contents, last_path_);
    if (!path) return path;
    std::error_code error;
    if (!last_path_.empty() && !std::filesystem::equivalent(last_path_, *path, error) && !error)
      remove();
    last_path_ = *path;
    return path;
  }

  void remove() {
    std::error_code ignored;
    std::filesystem::remove(std::exchange(last_path_, {}), ignored);
  }

 private:
  std::string name_;
  std::string last_path_;
};

}  // namespace kp
