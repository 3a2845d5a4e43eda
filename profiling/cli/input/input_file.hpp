#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "formats/format_error.hpp"

namespace kp {

/// A file or a pipe, of which only the first bytes are read until the rest is asked for. Throws
/// `std::system_error` and `FormatError`.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// Enough to tell the formats apart, so that a large foreign file is refused unread.
  const std::string& head() const { return head_; }
  /// The whole file, including the head. It may be called only once.
  std::string contents();

 private:
  void read_up_to(std::size_t size, std::string& bytes);

  const std::filesystem::path& path_;
  std::ifstream stream_;
  std::string head_;
};

template <class Work>
auto with_path_in_errors(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    throw std::runtime_error(path.string() + ": " + error.code().message());
  } catch (const FormatError& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

/// Makes the spellings of a path equal: with or without `./`, `..` or the working directory.
inline std::filesystem::path normalized_path(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

}  // namespace kp
