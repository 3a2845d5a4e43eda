#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kp/api.hpp"

namespace kp {

/// A report that is written early in case the run dies, and again later. Only the newest stays,
/// even if the application has changed its working directory in between.
class KP_API SavedFile {
 public:
  explicit SavedFile(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// Of the last one written, or empty.
  const std::string& path() const { return last_path_; }

  /// As `write_file`. If it fails, the older one stays.
  std::optional<std::string> write(std::string_view contents);
  void remove();

 private:
  std::string name_;
  std::string last_path_;
};

}  // namespace kp
