// The one place where bytes leave the process.
#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace kp {

/// Writes all of `bytes`. A closed pipe or a file size limit gives an error, never a signal.
std::error_code write_all(int descriptor, std::string_view bytes);

/// As set when this was first called: `getenv` on our thread could meet the application's `setenv`.
const std::filesystem::path& output_folder();

/// A file in the output folder that is being written.
class OutputFile {
 public:
  /// Creates the folder if it is missing. Errors show in `error`.
  explicit OutputFile(std::string_view name);
  ~OutputFile() { close(); }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Both do nothing more after an error.
  void write(std::string_view bytes);
  void close();

  const std::filesystem::path& path() const { return path_; }
  std::error_code error() const { return error_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::error_code error_;
};

void warn_cannot_write(const std::filesystem::path& path, std::error_code error);

}  // namespace kp
