#pragma once

#include <map>
#include <string>

#include "kp/events.hpp"
#include "tool-support/logs/stream_file.hpp"

namespace kp {

void append_space_usage(RecordBuffer& text, const MemoryEvent& event,
                        std::uint64_t process_peak_kb);

/// Writes a `.memspace_usage` file per memory space. Two tools offer these files; where both are
/// loaded, the first writes them.
class SpaceUsageLog {
 public:
  SpaceUsageLog();

  /// Calls must come one at a time, as `Tool::memory` does.
  void add(const MemoryEvent& event);
  void close();
  void reopen();
  /// Any thread may call this.
  void flush();

 private:
  StreamFile& file_of(std::string_view space);

  bool enabled_;
  ReentrantMutex new_file_mutex_;
  std::map<std::string, StreamFile, std::less<>> files_;
  std::uint64_t process_peak_kb_ = 0;
  std::uint64_t next_reading_ns_ = 0;
};

}  // namespace kp
