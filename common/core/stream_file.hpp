#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "kp/api.hpp"
#include "record/reentrant_mutex.hpp"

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
    // A signal handler that finalizes may append as well, and must not follow half a record.
    std::string interrupting;
    std::string& record = mutex_.is_reentered() ? interrupting : record_;
    record.clear();
    write(record);
    if (!record.empty()) buffer_ += record;
    if (buffer_.size() < buffer_bytes && now_ns < next_flush_ns_) return;
    next_flush_ns_ = now_ns + flush_interval_ns;
    flush();
  }

  void flush();
  /// Nothing can come after `footer`, even from a thread that still runs.
  void close(std::string_view footer = {});
  bool has_failed() const;

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;
  static constexpr std::uint64_t flush_interval_ns = 500'000'000;

  void stop_on_error();

  mutable ReentrantMutex mutex_;
  std::function<std::string()> name_;
  std::string buffer_;
  std::string record_;  ///< A member only to keep its capacity.
  std::unique_ptr<OutputFile> file_;
  std::uint64_t next_flush_ns_ = 0;
  bool closed_ = false;
};

}  // namespace kp
