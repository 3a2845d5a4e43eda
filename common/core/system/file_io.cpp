#include "core/system/file_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/setup/settings.hpp"
#include "core/system/blocked_signals.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Keeps the signal that a failed write has raised, and that is blocked, from the application.
void discard_signal_of(std::error_code error) {
  if (error != std::errc::broken_pipe && error != std::errc::file_too_large) return;
  int raised = error == std::errc::broken_pipe ? SIGPIPE : SIGXFSZ;
  sigset_t signals;
  sigpending(&signals);
  if (sigismember(&signals, raised) != 1) return;
  signals = signal_set({raised});
  sigwait(&signals, &raised);
}

/// Writes to a file succeed even after it has been deleted.
bool was_deleted(int descriptor, const std::filesystem::path& path) {
  struct stat file {};
  return fstat(descriptor, &file) == 0 && file.st_nlink == 0 && access(path.c_str(), F_OK) != 0;
}

}  // namespace

std::error_code write_all(int descriptor, std::string_view bytes) {
  const BlockedSignals blocked(signal_set({SIGPIPE, SIGXFSZ}));
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};  // Launchers can leave stdout non-blocking.
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      const std::error_code error = last_error();
      discard_signal_of(error);
      return error;
    }
  }
  return {};
}

const std::filesystem::path& output_folder() {
  static const auto* const folder =
      new std::filesystem::path(read_text(setting::output_dir).value_or(""));
  return *folder;
}

OutputFile::OutputFile(std::string_view name) {
  namespace fs = std::filesystem;
  const fs::path& folder = output_folder();
  path_ = folder / name;
  if (!folder.empty()) fs::create_directories(folder, error_);
  if (error_) return;
  const fs::path absolute = fs::absolute(path_, error_);
  if (error_) return;
  path_ = absolute;
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) error_ = last_error();
}

void OutputFile::write(std::string_view bytes) {
  if (!error_) error_ = write_all(descriptor_, bytes);
}

void OutputFile::close() {
  if (descriptor_ < 0) return;
  if (!error_ && was_deleted(descriptor_, path_))
    error_ = std::make_error_code(std::errc::no_such_file_or_directory);
  // Network file systems report a full quota only here.
  if (::close(descriptor_) != 0 && !error_) error_ = last_error();
  descriptor_ = -1;
}

void warn_cannot_write(const std::filesystem::path& path, std::error_code error) {
  warn("cannot write " + path.string() + ": " + error.message());
}

}  // namespace kp
