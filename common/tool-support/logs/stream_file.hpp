#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "tool-support/logs/record_buffer.hpp"

namespace kp {

class OutputFile;

/// A log or trace: a file in the output folder that grows during the run, in bounded memory. The
/// first write creates the file. A failure costs one message, and ends the writing.
///
/// Threads that append to one buffer wait for each other, so a file can have several. Each buffer
/// has its own lock, which lets any thread flush it. Records keep their order only within a buffer.
/// A buffer's lock is taken before the file's, and no thread holds the locks of two buffers.
class StreamFile {
 public:
  /// `name` is called when the file is created.
  StreamFile(std::function<std::string()> name, std::string header, std::size_t buffer_count);
  /// With one buffer.
  StreamFile(std::string name, std::string header);
  ~StreamFile();
  StreamFile(const StreamFile&) = delete;
  StreamFile& operator=(const StreamFile&) = delete;

  /// Calls `write(RecordBuffer&)` under the lock of that buffer, unless the file is closed. The
  /// buffer goes to disk when it is full, and all buffers do if the last flush was long ago.
  template <class Write>
  void append(std::size_t buffer_index, std::uint64_t now_ns, Write write) {
    {
      Buffer& buffer = buffers_[buffer_index];
      const std::lock_guard lock(buffer.mutex);
      if (state_ != State::open) return;
      buffer.records.roll_back();
      write(buffer.records);
      buffer.records.commit();
      if (buffer.records.committed().size() >= RecordBuffer::full_bytes) write_out(buffer.records);
    }
    if (now_ns < next_flush_ns_) return;
    next_flush_ns_ = now_ns + flush_interval_ns;
    flush();
  }

  template <class Write>
  void append(std::uint64_t now_ns, Write write) {
    append(0, now_ns, write);
  }

  /// For a caller that keeps state of its own under a buffer's lock.
  ReentrantMutex& mutex_of(std::size_t buffer_index) { return buffers_[buffer_index].mutex; }

  void flush();
  /// Nothing can come after `footer`, even from a thread that still runs.
  void close(std::string_view footer = {});
  /// Removes the footer, and goes on with the same file.
  void reopen();
  bool has_failed() const { return state_ == State::failed; }

 private:
  /// In a run without kp's thread, nothing but these flushes limits what a kill loses.
  static constexpr std::uint64_t flush_interval_ns = 500'000'000;

  /// While `closing`, the buffers take no more records, and the file takes those that they have.
  enum class State : std::uint8_t { open, closing, closed, failed };

  /// Processors fetch cache lines of 64 bytes in pairs.
  struct alignas(128) Buffer {
    ReentrantMutex mutex;
    RecordBuffer records;
  };

  void write_out(RecordBuffer& records);
  template <class Use>
  void use_file(Use use);

  std::vector<Buffer> buffers_;
  std::atomic<State> state_{State::open};
  std::atomic<bool> has_file_{false};
  std::atomic<std::uint64_t> next_flush_ns_{0};

  /// Guards the rest. It is kept off the cache line above, which every `append` reads.
  alignas(128) ReentrantMutex file_mutex_;
  std::function<std::string()> name_;
  std::string header_;
  std::unique_ptr<OutputFile> file_;
  std::size_t footer_bytes_ = 0;
};

}  // namespace kp
