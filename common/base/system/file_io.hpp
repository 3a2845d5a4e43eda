// The one place where bytes leave the process.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "base/system/blocked_signals.hpp"
#include "kp/api.hpp"

namespace kp {

/// Keeps SIGPIPE and SIGXFSZ, which a failed write raises, from the application while it lives.
class NoWriteSignals {
 public:
  NoWriteSignals();
  ~NoWriteSignals();

 private:
  const BlockedSignals blocked_{signal_set({SIGPIPE, SIGXFSZ})};
};

/// Whether `stream` is still stdout or stderr. A program that was started with one of them closed
/// gets that descriptor for the next file that it opens.
bool is_open_for_us(std::FILE* stream);

/// Writes all of `bytes` to stdout or stderr, past the stream's buffer and its lock. A closed pipe
/// or a file size limit gives an error, never a signal.
KP_API std::error_code write_all(std::FILE* stream, std::string_view bytes);

/// So that what the application has printed comes before what we print.
void flush_stdout();

/// As `print`, for text that upstream sends to `std::cout`. Applications and tests capture it by
/// replacing that stream's buffer, and silence it by setting its state.
KP_API void print_to_cout(std::string_view text);

/// A file that is being written. The application may close its descriptor, as `closefrom` does, and
/// get the same number for a file of its own. So every use checks it, and opens the file again.
class KP_API OutputFile {
 public:
  enum class IfExists : bool { replace, fail };

  /// Errors show in `error`.
  OutputFile(std::filesystem::path path, IfExists if_exists);
  ~OutputFile() { close(); }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// These do nothing more after an error. Writing may go on after `close`.
  void write(std::string_view bytes);
  void drop_last(std::size_t bytes);
  void close();

  const std::filesystem::path& path() const { return path_; }
  std::error_code error() const { return error_; }

 private:
  void open(int flags);
  bool holds_descriptor() const;
  bool is_ready();

  std::filesystem::path path_;
  int descriptor_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  std::size_t size_ = 0;
  std::error_code error_;
};

KP_API void warn_cannot_write(const std::filesystem::path& path, std::error_code error);

}  // namespace kp
