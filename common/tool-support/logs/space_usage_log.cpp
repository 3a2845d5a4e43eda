#include "tool-support/logs/space_usage_log.hpp"

#include <algorithm>

#include "base/process_state.hpp"
#include "base/system/system.hpp"
#include "base/text/escape.hpp"
#include "kp/output.hpp"
#include "tool-support/logs/memory_columns.hpp"

namespace kp {

[[gnu::flatten]] void append_space_usage(RecordBuffer& text, const MemoryEvent& event,
                                         std::uint64_t process_peak_kb) {
  FieldWriter line = start_line(text, event.when.ns);
  for (const std::uint64_t bytes : {event.live_bytes, event.peak_bytes, process_peak_kb * 1024}) {
    // As `printf(" %.1f")` does, this rounds a tie to the even digit.
    constexpr std::uint64_t megabyte = 1U << 20U;
    std::uint64_t tenths = bytes * 10 / megabyte;
    if (bytes * 10 % megabyte + tenths % 2 > megabyte / 2) ++tenths;
    line.text(" ").fixed_point<1>(tenths);
  }
  line.text("\n").finish();
}

SpaceUsageLog::SpaceUsageLog() : enabled_(claim_once("*.memspace_usage")) {}

void SpaceUsageLog::add(const MemoryEvent& event) {
  if (!enabled_) return;
  if (event.is_free && !event.matched && event.bytes > event.live_bytes)
    return;  // As upstream does.

  // Reading the peak takes a system call. Within this interval a process cannot grow by the 0.1 MB
  // that the file would show.
  constexpr std::uint64_t reading_interval_ns = 10'000;
  if (event.when.ns >= next_reading_ns_) {
    process_peak_kb_ = process_peak_kb();
    next_reading_ns_ = event.when.ns + reading_interval_ns;
  }

  StreamFile& file = file_of(event.space);
  file.append(event.when.ns,
              [&](RecordBuffer& text) { append_space_usage(text, event, process_peak_kb_); });
  enabled_ = !file.has_failed();  // One message will do for any number of spaces.
}

void SpaceUsageLog::close() {
  for (auto& [space, file] : files_) file.close();
}

void SpaceUsageLog::reopen() {
  for (auto& [space, file] : files_) file.reopen();
}

void SpaceUsageLog::flush() {
  const std::lock_guard lock(new_file_mutex_);
  for (auto& [space, file] : files_) file.flush();
}

StreamFile& SpaceUsageLog::file_of(std::string_view space) {
  if (const auto known = files_.find(space); known != files_.end()) return known->second;
  std::string name = process_name() + '-' + printable(space) + ".memspace_usage";
  std::replace(name.begin(), name.end(), '/', '_');
  const std::string header = "# Space " + space_column(space) +
                             "\n# Time(s)  Size(MB)   HighWater(MB)   HighWater-Process(MB)\n";
  const std::lock_guard lock(new_file_mutex_);
  return files_.try_emplace(std::string(space), name, header).first->second;
}

}  // namespace kp
