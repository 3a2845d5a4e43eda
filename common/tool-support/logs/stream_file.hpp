#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/reentrant_mutex.hpp"
#include "kp/api.hpp"

namespace kp {

class OutputFile;

/// A file in the output folder that grows as the run goes, in bounded memory. Any thread may
/// append. It is created by the first write; a failure costs one message, and ends the writing.
class KP_API StreamFile {
 public:
  StreamFile(std::string name, std::string header);
  /// For a name that must not be chosen before the file is created.
  StreamFile(std::function<std::string()> name, std::string header);
  ~StreamFile();
  StreamFile(const StreamFile&) = delete;
  StreamFile& operator=(const StreamFile&) = delete;

  /// Lets `write(std::string&)` append to the buffer, which goes to disk when it is full or when
  /// the last write was long before `now_ns`.
  template <class Write>
  void append(std::uint64_t now_ns, Write write) {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    drop_half_record();
    write(buffer_);
    whole_bytes_ = buffer_.size();
    if (buffer_.size() < buffer_bytes && now_ns < next_flush_ns_) return;
    next_flush_ns_ = now_ns + flush_interval_ns;
    flush();
  }

  [[gnu::noinline]] void flush();
  /// Nothing can come after `footer`, even from a thread that still runs.
  void close(std::string_view footer = {});
  /// Takes the footer back, and goes on with the same file.
  void reopen();
  bool has_failed() const;

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;
  static constexpr std::uint64_t flush_interval_ns = 500'000'000;

  /// A signal can end the run in the middle of `append`, and the rest is written all the same.
  void drop_half_record() {
    if (buffer_.size() > whole_bytes_) buffer_.resize(whole_bytes_);
  }
  void stop_on_error();

  mutable ReentrantMutex mutex_;
  std::function<std::string()> name_;
  std::string buffer_;
  SingleWriterAtomic<std::size_t> whole_bytes_{buffer_.size()};
  std::unique_ptr<OutputFile> file_;
  std::uint64_t next_flush_ns_ = 0;
  bool closed_ = false;
  std::size_t footer_bytes_ = 0;
};

}  // namespace kp
