// The lines of `.mem_events` and `.memspace_usage` files. Scripts parse them: the layouts are
// frozen. Each function appends to `text`.
#pragma once

#include <string>
#include <string_view>

#include "kp/events.hpp"

namespace kp {

constexpr std::string_view mem_events_header =
    "# Memory Events\n"
    "# Time     Ptr                  Size        MemSpace      Op         Name\n";

void append_mem_event(std::string& text, const MemoryEvent& event);
void append_region_push(std::string& text, std::uint64_t ns, std::string_view label);
void append_region_pop(std::string& text, std::uint64_t ns);

void append_space_usage_header(std::string& text, std::string_view space);
void append_space_usage(std::string& text, const MemoryEvent& event, std::uint64_t process_peak_kb);

}  // namespace kp
