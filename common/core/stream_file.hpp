#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "kp/api.hpp"

namespace kp {

class OutputFile;

/// A file in the output folder that grows as the run goes, in bounded memory. Any thread may
/// append. It is created by the first write; a failure costs one message, and ends the writing.
class KP_API StreamFile {
 public:
  StreamFile(std::string name, std::string header);
  ~StreamFile();
  StreamFile(const StreamFile&) = delete;
  StreamFile& operator=(const StreamFile&) = delete;

  /// Lets `write(std::string&)` append to the buffer, which goes to disk when it is full or when
  /// the last write was long before `now_ns`.
  template <class Write>
  void append(std::uint64_t now_ns, Write write) {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    write(buffer_);
    if (buffer_.size() < buffer_bytes && now_ns < next_flush_ns_) return;
    next_flush_ns_ = now_ns + flush_interval_ns;
    flush();
  }

  void flush();
  void close();
  bool has_failed() const;

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{64} << 10U;
  static constexpr std::uint64_t flush_interval_ns = 500'000'000;

  void stop_on_error();

  mutable std::recursive_mutex mutex_;  ///< A signal handler may finalize while we hold it.
  std::string name_;
  std::string buffer_;
  std::unique_ptr<OutputFile> file_;
  std::uint64_t next_flush_ns_ = 0;
  bool closed_ = false;
};

}  // namespace kp
