#include "tool-support/logs/stream_file.hpp"

#include "base/no_cancellation.hpp"
#include "base/output_files.hpp"
#include "base/system/blocked_signals.hpp"

namespace kp {

StreamFile::StreamFile(std::string name, std::string header)
    : StreamFile([name = std::move(name)] { return name; }, std::move(header)) {}

StreamFile::StreamFile(std::function<std::string()> name, std::string header)
    : name_(std::move(name)), buffer_(std::move(header)) {
  // Growing would free a block, and wait for ever if a signal has stopped a thread inside `malloc`.
  buffer_.reserve(2 * buffer_bytes);
}

StreamFile::~StreamFile() = default;

void StreamFile::flush() {
  const std::lock_guard lock(mutex_);
  drop_half_record();
  if (closed_ || (file_ && buffer_.empty())) return;
  // A handler that finalized between the write and the clearing of the buffer would write it again.
  const BlockedSignals blocked(all_signals());
  const NoCancellation no_cancellation;
  if (!file_) file_ = create_output_file(name_());
  file_->write(buffer_);
  buffer_.clear();
  whole_bytes_ = 0;
  stop_on_error();
}

void StreamFile::close(std::string_view footer) {
  const std::lock_guard lock(mutex_);
  drop_half_record();
  whole_bytes_ = buffer_.append(footer).size();
  flush();
  if (closed_) return;
  file_->close();
  stop_on_error();
  closed_ = true;
  footer_bytes_ = footer.size();
}

void StreamFile::reopen() {
  const std::lock_guard lock(mutex_);
  if (!closed_ || has_failed()) return;
  closed_ = false;
  file_->drop_last(footer_bytes_);
  stop_on_error();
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
