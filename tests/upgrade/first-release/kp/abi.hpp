// The C interface between Kokkos 3.4 to 5.x and a tool, declared here so that tools build without
// Kokkos. The structs must keep Kokkos's sizes, because two of them are passed by value.
#pragma once

#include <array>
#include <cstdint>

// clang-format off
/// Applies `X(name, (parameters), (arguments))` to each callback `kokkosp_<name>`.
/// The tuning callbacks are absent on purpose: with Kokkos's internal tuning on, merely exporting
/// one makes MDRange kernels give wrong results.
#define KP_ABI_CALLBACKS(X)                                                                        \
  X(init_library,                                                                                  \
    (int position, std::uint64_t version, std::uint32_t device_count, void* devices),              \
    (position, version, device_count, devices))                                                    \
  X(finalize_library, (), ())                                                                      \
  X(request_tool_settings,                                                                         \
    (std::uint32_t count, kp::abi::ToolSettings* settings), (count, settings))                     \
  X(provide_tool_programming_interface,                                                            \
    (std::uint32_t count, kp::abi::ToolProgrammingInterface actions), (count, actions))            \
  X(parse_args, (int count, char** words), (count, words))                                         \
  X(print_help, (char* program), (program))                                                        \
  X(declare_metadata, (const char* key, const char* value), (key, value))                          \
  KP_ABI_SPAN_CALLBACKS(X, parallel_for)                                                           \
  KP_ABI_SPAN_CALLBACKS(X, parallel_reduce)                                                        \
  KP_ABI_SPAN_CALLBACKS(X, parallel_scan)                                                          \
  KP_ABI_SPAN_CALLBACKS(X, single)                                                                 \
  KP_ABI_SPAN_CALLBACKS(X, fence)                                                                  \
  X(push_profile_region, (const char* label), (label))                                             \
  X(pop_profile_region, (), ())                                                                    \
  X(begin_deep_copy,                                                                               \
    (kp::abi::SpaceHandle to_space, const char* to_label, const void* to,                          \
     kp::abi::SpaceHandle from_space, const char* from_label, const void* from,                    \
     std::uint64_t bytes),                                                                         \
    (to_space, to_label, to, from_space, from_label, from, bytes))                                 \
  X(end_deep_copy, (), ())                                                                         \
  X(allocate_data,                                                                                 \
    (kp::abi::SpaceHandle space, const char* label, const void* pointer, std::uint64_t bytes),     \
    (space, label, pointer, bytes))                                                                \
  X(deallocate_data,                                                                               \
    (kp::abi::SpaceHandle space, const char* label, const void* pointer, std::uint64_t bytes),     \
    (space, label, pointer, bytes))                                                                \
  X(create_profile_section, (const char* label, std::uint32_t* id), (label, id))                   \
  X(start_profile_section, (std::uint32_t id), (id))                                               \
  X(stop_profile_section, (std::uint32_t id), (id))                                                \
  X(destroy_profile_section, (std::uint32_t id), (id))                                             \
  X(profile_event, (const char* label), (label))                                                   \
  X(dual_view_sync,                                                                                \
    (const char* label, const void* pointer, bool on_device), (label, pointer, on_device))         \
  X(dual_view_modify,                                                                              \
    (const char* label, const void* pointer, bool on_device), (label, pointer, on_device))

#define KP_ABI_SPAN_CALLBACKS(X, name)                                                             \
  X(begin_##name,                                                                                  \
    (const char* label, std::uint32_t device, std::uint64_t* id), (label, device, id))             \
  X(end_##name, (std::uint64_t id), (id))
// clang-format on

namespace kp::abi {

/// The name of a memory space. Its last byte may be uninitialized.
struct SpaceHandle {
  std::array<char, 64> name;
};

struct ToolSettings {
  bool requires_global_fencing;
  std::array<bool, 255> reserved;
};

using FenceFunction = void (*)(std::uint32_t device);

struct ToolProgrammingInterface {
  FenceFunction fence;
  std::array<void (*)(), 31> reserved;
};

/// A tool's callbacks; null where it has none. This is not the layout of Kokkos's `EventSet`.
struct Callbacks {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator
#define KP_ABI_POINTER(name, parameters, arguments) void(*name) parameters = nullptr;
  KP_ABI_CALLBACKS(KP_ABI_POINTER)
#undef KP_ABI_POINTER
};

}  // namespace kp::abi
