// Reads traces with programs that are not ours. Each function throws if its program complains.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kp::test {

/// A slice as a viewer shows it.
struct Drawn {
  std::string where;  ///< Such as `rank 0, thread 0: solve/axpy`.
  std::int64_t ns = 0;
};

/// A packet's values by path, such as `track_event.name`. An event's argument `size` has the key
/// `size`. Strings are without quotes and escapes.
using Packet = std::map<std::string, std::string>;

bool has_speedscope();
bool has_protoc();

std::vector<Drawn> drawn_by_speedscope(const std::string& trace);

std::vector<Packet> decoded_by_protoc(const std::string& trace);
/// Pairs the decoded events as Perfetto does: by time, an end closing its track's newest slice.
std::vector<Drawn> drawn_from_packets(const std::string& trace);

}  // namespace kp::test
