#include "formats/memory_logs.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "formats/escape.hpp"
#include "formats/pointer.hpp"
#include "model/names.hpp"

namespace kp {
namespace {

// These run on every allocation, and integers are many times cheaper to print than reals.

void append_seconds(std::string& text, std::uint64_t ns) {
  const std::uint64_t microseconds = (ns + 500) / 1000;
  text += fmt::format(FMT_COMPILE("{}.{:06}"), microseconds / 1000000, microseconds % 1000000);
}

/// As `" %.1f"` prints it, which rounds a tie to the even digit.
void append_megabytes(std::string& text, std::uint64_t bytes) {
  constexpr std::uint64_t megabyte = 1U << 20U;
  std::uint64_t tenths = bytes * 10 / megabyte;
  if (bytes * 10 % megabyte + tenths % 2 > megabyte / 2) ++tenths;
  text += fmt::format(FMT_COMPILE(" {}.{}"), tenths / 10, tenths % 10);
}

void append_right_aligned(std::string& text, std::string_view field, std::size_t width) {
  text.append(1 + width - std::min(width, field.size()), ' ').append(field);
}

/// A space's name as one word, since scripts split these lines at blanks.
std::string space_word(std::string_view space) {
  std::string word = printable(name_or_unnamed(space));
  std::replace(word.begin(), word.end(), ' ', '_');
  return word;
}

}  // namespace

void append_mem_event(std::string& text, const MemoryEvent& event) {
  const auto bytes = static_cast<std::int64_t>(event.is_free ? 0 - event.bytes : event.bytes);
  append_seconds(text, event.when.ns);
  append_right_aligned(text, pointer_text(event.pointer), 16);
  append_right_aligned(text, fmt::format_int(bytes).c_str(), 14);
  append_right_aligned(text, space_word(event.space), 16);
  text += event.is_free ? " DeAllocate " : " Allocate   ";
  text += printable(name_or_unnamed(event.label));
  text += '\n';
}

void append_region_push(std::string& text, std::uint64_t ns, std::string_view label) {
  append_seconds(text, ns);
  text.append(" PushRegion ").append(printable(name_or_unnamed(label))).append(" {\n");
}

void append_region_pop(std::string& text, std::uint64_t ns) {
  append_seconds(text, ns);
  text += " } PopRegion \n";
}

void append_space_usage_header(std::string& text, std::string_view space) {
  text.append("# Space ").append(space_word(space));
  text += "\n# Time(s)  Size(MB)   HighWater(MB)   HighWater-Process(MB)\n";
}

void append_space_usage(std::string& text, const MemoryEvent& event,
                        std::uint64_t process_peak_kb) {
  append_seconds(text, event.when.ns);
  append_megabytes(text, event.live_bytes);
  append_megabytes(text, event.peak_bytes);
  append_megabytes(text, process_peak_kb * 1024);
  text += '\n';
}

}  // namespace kp
