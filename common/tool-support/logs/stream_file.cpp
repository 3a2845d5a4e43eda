#include "tool-support/logs/stream_file.hpp"

#include "base/no_cancellation.hpp"
#include "base/output_files.hpp"
#include "base/system/blocked_signals.hpp"

namespace kp {

StreamFile::StreamFile(std::function<std::string()> name, std::string header,
                       std::size_t buffer_count)
    : buffers_(buffer_count), name_(std::move(name)), header_(std::move(header)) {}

StreamFile::StreamFile(std::string name, std::string header)
    : StreamFile([name = std::move(name)] { return name; }, std::move(header), 1) {}

StreamFile::~StreamFile() = default;

/// Runs `use(OutputFile&)` under the file's lock, with signals blocked. Otherwise a handler that
/// finalizes could write the same records again, and a thread that a signal stops here would keep
/// other threads waiting with the locks of their buffers.
template <class Use>
void StreamFile::use_file(Use use) {
  const BlockedSignals blocked(all_signals());
  const NoCancellation no_cancellation;
  const std::lock_guard lock(file_mutex_);
  if (!file_) {
    file_ = create_output_file(name_());
    file_->write(header_);
    has_file_ = true;
  }
  use(*file_);
  if (!file_->error() || state_.exchange(State::failed) == State::failed) return;
  warn_cannot_write(file_->path(), file_->error());
  file_->close();
}

void StreamFile::write_out(RecordBuffer& records) {
  use_file([&](OutputFile& file) {
    if (state_ != State::closed) file.write(records.committed());
    records.clear();
  });
}

void StreamFile::flush() {
  if (!has_file_) use_file([](OutputFile& /*file*/) {});  // A run with no events has a header too.
  for (Buffer& buffer : buffers_) {
    const std::lock_guard lock(buffer.mutex);
    if (!buffer.records.committed().empty()) write_out(buffer.records);
  }
}

void StreamFile::close(std::string_view footer) {
  if (State open = State::open; !state_.compare_exchange_strong(open, State::closing)) return;
  flush();
  use_file([&](OutputFile& file) {
    file.write(footer);
    file.close();
    footer_bytes_ = footer.size();
    if (!has_failed()) state_ = State::closed;
  });
}

void StreamFile::reopen() {
  if (state_ != State::closed) return;
  flush();  // Discards the record of an `append` that a signal handler interrupted to finalize.
  use_file([&](OutputFile& file) {
    file.drop_last(footer_bytes_);
    state_ = State::open;
  });
}

}  // namespace kp
