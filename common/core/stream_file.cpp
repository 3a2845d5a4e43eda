#include "core/stream_file.hpp"

#include "core/file_io.hpp"

namespace kp {

StreamFile::StreamFile(std::string name, std::string header)
    : name_(std::move(name)), buffer_(std::move(header)) {}

StreamFile::~StreamFile() = default;

void StreamFile::flush() {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  if (!file_) file_ = std::make_unique<OutputFile>(name_);
  file_->write(buffer_);
  buffer_.clear();
  stop_on_error();
}

void StreamFile::close() {
  const std::lock_guard lock(mutex_);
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
