#include "core/stream_file.hpp"

#include <pthread.h>

#include <csignal>

#include "core/file_io.hpp"

namespace kp {
namespace {

/// A handler that finalized between a write and the clearing of the buffer would write it again.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_mask_);
  }
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  sigset_t previous_mask_{};
};

}  // namespace

StreamFile::StreamFile(std::string name, std::string header)
    : StreamFile([name = std::move(name)] { return name; }, std::move(header)) {}

StreamFile::StreamFile(std::function<std::string()> name, std::string header)
    : name_(std::move(name)), buffer_(std::move(header)) {}

StreamFile::~StreamFile() = default;

void StreamFile::flush() {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  const DeferredSignals deferred;
  if (!file_) file_ = std::make_unique<OutputFile>(name_());
  file_->write(buffer_);
  buffer_.clear();
  stop_on_error();
}

void StreamFile::close(std::string_view footer) {
  const std::lock_guard lock(mutex_);
  buffer_ += footer;
  flush();
  if (closed_) return;
  file_->close();
  stop_on_error();
  closed_ = true;
}

bool StreamFile::has_failed() const {
  const std::lock_guard lock(mutex_);
  return file_ && file_->error();
}

void StreamFile::stop_on_error() {
  if (!file_->error()) return;
  warn_cannot_write(file_->path(), file_->error());
  file_->close();
  closed_ = true;
}

}  // namespace kp
