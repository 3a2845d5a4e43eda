#include "tool-support/logs/space_usage_log.hpp"

#include <algorithm>

#include "base/process_state.hpp"
#include "base/system/system.hpp"
#include "base/text/escape.hpp"
#include "kp/output.hpp"
#include "tool-support/logs/memory_logs.hpp"

namespace kp {

SpaceUsageLog::SpaceUsageLog() : enabled_(claim_once("*.memspace_usage")) {}

void SpaceUsageLog::add(const MemoryEvent& event) {
  if (!enabled_) return;
  if (event.is_free && !event.matched && event.bytes > event.live_bytes) return;  // As upstream.

  // The reading is a system call, and a process cannot grow by the printed 0.1 MB in this time.
  constexpr std::uint64_t reading_interval_ns = 10'000;
  if (event.when.ns >= next_reading_ns_) {
    process_peak_kb_ = process_peak_kb();
    next_reading_ns_ = event.when.ns + reading_interval_ns;
  }

  StreamFile& file = file_of(event.space);
  file.append(event.when.ns,
              [&](std::string& text) { append_space_usage(text, event, process_peak_kb_); });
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
  std::string header;
  append_space_usage_header(header, space);
  const std::lock_guard lock(new_file_mutex_);
  return files_.try_emplace(std::string(space), name, header).first->second;
}

}  // namespace kp
