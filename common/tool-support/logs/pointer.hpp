#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace kp {

using PointerRoom = std::array<char, 2 + 2 * sizeof(void*)>;

/// As glibc prints `%p`.
inline std::string_view pointer_text(PointerRoom& room, const void* pointer) {
  if (pointer == nullptr) return "(nil)";
  room = {'0', 'x'};
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const char* end = std::to_chars(&room[2], room.data() + room.size(), address, 16).ptr;
  return {room.data(), static_cast<std::size_t>(end - room.data())};
}

inline std::string pointer_text(const void* pointer) {
  PointerRoom room;
  return std::string(pointer_text(room, pointer));
}

}  // namespace kp
