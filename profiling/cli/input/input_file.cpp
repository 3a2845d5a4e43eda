#include "cli/input/input_file.hpp"

#include <algorithm>
#include <cerrno>

namespace kp {

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), stream_(path, std::ios::binary) {
  constexpr std::size_t head_bytes = 256;
  if (!stream_.is_open()) throw std::system_error(errno, std::generic_category());
  read_up_to(head_bytes, head_);
}

std::string InputFile::contents() {
  // A file is held in memory whole, and JSON takes several times its size.
  constexpr std::size_t most_file_gibibytes = 2;
  std::error_code has_no_size;  // As a pipe.
  const std::uintmax_t size = std::filesystem::file_size(path_, has_no_size);
  std::string bytes = head_;
  for (std::uintmax_t expected = has_no_size ? 0 : size; !stream_.eof(); expected *= 2) {
    expected = std::max<std::uintmax_t>(expected, bytes.size());
    if (expected > most_file_gibibytes << 30U) {
      throw FormatError("the file has over " + std::to_string(most_file_gibibytes) +
                        " GiB, which is more than kp reads");
    }
    read_up_to(expected + 1, bytes);  // The extra byte finds the end.
  }
  return bytes;
}

void InputFile::read_up_to(std::size_t size, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(size);
  stream_.read(&bytes[start], static_cast<std::streamsize>(size - start));
  if (stream_.bad()) throw std::system_error(errno, std::generic_category());
  bytes.resize(start + static_cast<std::size_t>(stream_.gcount()));
}

}  // namespace kp
