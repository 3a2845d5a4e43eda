#include "tool-support/logs/memory_logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/escape.hpp"
#include "kokkos/names.hpp"
#include "tool-support/logs/pointer.hpp"
#include "tool-support/logs/short_text.hpp"

namespace kp {
namespace {

/// The columns of a line that hold no text of the user's.
class Columns : public ShortText {
 public:
  Columns(Room& room, std::uint64_t ns) : ShortText(room) { fixed_point<6>((ns + 500) / 1000); }

  /// As `" %.1f"` prints it, which rounds a tie to the even digit.
  void megabytes(std::uint64_t bytes) {
    constexpr std::uint64_t megabyte = 1U << 20U;
    std::uint64_t tenths = bytes * 10 / megabyte;
    if (bytes * 10 % megabyte + tenths % 2 > megabyte / 2) ++tenths;
    text(" ").fixed_point<1>(tenths);
  }

  /// A blank, and those that align a field of that length to the right.
  Columns& pad(std::size_t length, std::size_t width) {
    constexpr std::size_t most_blanks = 32;
    std::memset(end(), ' ', most_blanks);
    grow_to(end() + 1 + width - std::min(width, length));
    return *this;
  }

  void right_aligned(std::string_view field, std::size_t width) {
    pad(field.size(), width).text(field);
  }
};

[[gnu::noinline]] void append_label(std::string& text, std::string_view label) {
  if (!label.empty() && is_plain_ascii(label)) {
    text += label;
  } else {
    text += printable(name_or_unnamed(label));
  }
}

bool is_word(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](char byte) { return byte > ' ' && byte <= '~'; });
}

/// A space's name as one word, since scripts split these lines at blanks.
[[gnu::noinline]] std::string space_word(std::string_view space) {
  std::string word = printable(name_or_unnamed(space));
  std::replace(word.begin(), word.end(), ' ', '_');
  return word;
}

}  // namespace

[[gnu::flatten]] void append_mem_event(std::string& text, const MemoryEvent& event) {
  const fmt::format_int bytes(
      static_cast<std::int64_t>(event.is_free ? 0 - event.bytes : event.bytes));
  const std::string escaped = is_word(event.space) ? std::string() : space_word(event.space);
  const std::string_view space = escaped.empty() ? event.space : escaped;
  PointerRoom pointer_room;
  Columns::Room room;
  Columns columns(room, event.when.ns);
  columns.right_aligned(pointer_text(pointer_room, event.pointer), 16);
  columns.right_aligned({bytes.data(), bytes.size()}, 14);
  text.append(columns.pad(space.size(), 16).view()).append(space);
  text += event.is_free ? " DeAllocate " : " Allocate   ";
  append_label(text, event.label);
  text += '\n';
}

void append_region_push(std::string& text, std::uint64_t ns, std::string_view label) {
  Columns::Room room;
  text += Columns(room, ns).text(" PushRegion ").view();
  append_label(text, label);
  text += " {\n";
}

void append_region_pop(std::string& text, std::uint64_t ns) {
  Columns::Room room;
  text += Columns(room, ns).text(" } PopRegion \n").view();
}

void append_space_usage_header(std::string& text, std::string_view space) {
  text.append("# Space ").append(space_word(space));
  text += "\n# Time(s)  Size(MB)   HighWater(MB)   HighWater-Process(MB)\n";
}

[[gnu::flatten]] void append_space_usage(std::string& text, const MemoryEvent& event,
                                         std::uint64_t process_peak_kb) {
  Columns::Room room;
  Columns columns(room, event.when.ns);
  columns.megabytes(event.live_bytes);
  columns.megabytes(event.peak_bytes);
  columns.megabytes(process_peak_kb * 1024);
  text += columns.text("\n").view();
}

}  // namespace kp
