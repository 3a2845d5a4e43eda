#include "core/file_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/settings.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Keeps what a failed write does to a thread away from the application: a signal, and `errno`.
class QuietWrites {
 public:
  QuietWrites() {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_mask_);
  }

  ~QuietWrites() {
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
    errno = previous_errno_;
  }

  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;

  static void discard_signal_of(std::error_code error) {
    if (error != std::errc::broken_pipe && error != std::errc::file_too_large) return;
    int raised = error == std::errc::broken_pipe ? SIGPIPE : SIGXFSZ;
    sigset_t signals;
    sigpending(&signals);
    if (sigismember(&signals, raised) != 1) return;
    sigemptyset(&signals);
    sigaddset(&signals, raised);
    sigwait(&signals, &raised);
  }

 private:
  sigset_t previous_mask_{};
  int previous_errno_ = errno;
};

}  // namespace

std::error_code write_all(int descriptor, std::string_view bytes) {
  const QuietWrites quiet;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};  // Launchers can leave stdout non-blocking.
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      const std::error_code error = last_error();
      QuietWrites::discard_signal_of(error);
      return error;
    }
  }
  return {};
}

OutputFile::OutputFile(std::string_view name) {
  namespace fs = std::filesystem;
  const fs::path folder = read_text(setting::output_dir).value_or("");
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
  // Network file systems report a full quota only here.
  if (::close(descriptor_) != 0 && !error_) error_ = last_error();
  descriptor_ = -1;
}

void warn_cannot_write(const std::filesystem::path& path, std::error_code error) {
  warn("cannot write " + path.string() + ": " + error.message());
}

}  // namespace kp
