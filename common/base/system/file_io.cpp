#include "base/system/file_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/no_cancellation.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

/// A descriptor that closes on `exec` was not inherited, nor put there by `dup2`.
bool is_inherited(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFD);
  return flags >= 0 && (flags & FD_CLOEXEC) == 0;
}

const bool had_stdout = is_inherited(STDOUT_FILENO);
const bool had_stderr = is_inherited(STDERR_FILENO);

std::error_code write_to(int descriptor, std::string_view bytes) {
  const NoCancellation no_cancellation;
  const NoWriteSignals no_signals;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};  // Launchers can leave stdout non-blocking.
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return last_error();
    }
  }
  return {};
}

/// Applications count on their next file getting the lowest free descriptor, so kp's files move up.
/// Past 63 the kernel must grow its table, which stalls a threaded process.
int moved_out_of_the_way(int descriptor) {
  for (const int lowest : {48, STDERR_FILENO + 1}) {
    const int moved = descriptor < lowest ? fcntl(descriptor, F_DUPFD_CLOEXEC, lowest) : descriptor;
    if (moved < 0) continue;
    if (moved != descriptor) ::close(descriptor);
    return moved;
  }
  return descriptor;
}

/// Writes to a file succeed even after it has been deleted.
bool was_deleted(int descriptor, const std::filesystem::path& path) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 && file.st_nlink == 0 && access(path.c_str(), F_OK) != 0;
}

}  // namespace

NoWriteSignals::NoWriteSignals() { errno = 0; }

NoWriteSignals::~NoWriteSignals() {
  if (errno != EPIPE && errno != EFBIG) return;
  int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
  sigset_t signals;
  sigpending(&signals);
  if (sigismember(&signals, raised) != 1) return;
  signals = signal_set({raised});
  sigwait(&signals, &raised);
}

bool is_open_for_us(std::FILE* stream) {
  const int descriptor = fileno(stream);
  if (descriptor == STDOUT_FILENO) return had_stdout;
  return descriptor == STDERR_FILENO ? had_stderr : descriptor >= 0;
}

std::error_code write_all(std::FILE* stream, std::string_view bytes) {
  if (!is_open_for_us(stream)) return std::make_error_code(std::errc::bad_file_descriptor);
  return write_to(fileno(stream), bytes);
}

void flush_stdout() {
  const NoCancellation no_cancellation;
  if (is_open_for_us(stdout)) std::fflush(stdout);
}

OutputFile::OutputFile(std::filesystem::path path, IfExists if_exists) : path_(std::move(path)) {
  open(O_CREAT | (if_exists == IfExists::replace ? O_TRUNC : O_EXCL));
}

void OutputFile::open(int flags) {
  const int opened = ::open(path_.c_str(), flags | O_WRONLY | O_APPEND | O_CLOEXEC, 0666);
  if (opened < 0) {
    error_ = last_error();
    descriptor_ = -1;
    return;
  }
  descriptor_ = moved_out_of_the_way(opened);
  struct stat file {};
  fstat(descriptor_, &file);
  device_ = file.st_dev;
  inode_ = file.st_ino;
}

bool OutputFile::holds_descriptor() const {
  struct stat file {};
  return descriptor_ >= 0 && fstat(descriptor_, &file) == 0 && file.st_dev == device_ &&
         file.st_ino == inode_;
}

bool OutputFile::is_ready() {
  if (!error_ && !holds_descriptor()) open(O_NONBLOCK);  // A named pipe may have lost its reader.
  return !error_;
}

void OutputFile::write(std::string_view bytes) {
  if (is_ready()) error_ = write_to(descriptor_, bytes);
  size_ += bytes.size();
}

void OutputFile::drop_last(std::size_t bytes) {
  size_ -= bytes;
  if (bytes > 0 && is_ready() && ftruncate(descriptor_, static_cast<off_t>(size_)) != 0)
    error_ = last_error();
}

void OutputFile::close() {
  if (holds_descriptor()) {
    if (!error_ && was_deleted(descriptor_, path_))
      error_ = std::make_error_code(std::errc::no_such_file_or_directory);
    // Network file systems report a full quota only here.
    if (::close(descriptor_) != 0 && !error_) error_ = last_error();
  }
  descriptor_ = -1;
}

void warn_cannot_write(const std::filesystem::path& path, std::error_code error) {
  warn("cannot write " + path.string() + ": " + error.message());
}

}  // namespace kp
