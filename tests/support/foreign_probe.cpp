// Stands for another project's tool: it knows only the C interface, and prints what it is told.
// It is built under several names. `PROBE_FENCING` is `none`, `kokkos` (the default) or `own`.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "kp/abi.hpp"

// Without `static`, as in many real tools: two such tools must not come to share it.
std::uint64_t probe_next_id = 100;

namespace {

int probe_position = -1;
kp::abi::FenceFunction probe_fence = nullptr;

bool fencing_is(std::string_view mode) {
  const char* setting = std::getenv("PROBE_FENCING");
  return mode == (setting != nullptr ? setting : "kokkos");
}

void fence_if_own() {
  if (fencing_is("own")) probe_fence(0);
}

void say(const char* what, const char* text, std::uint64_t number) {
  std::printf("probe %d: %s %s %" PRIu64 "\n", probe_position, what, text, number);
}

void begin(const char* what, const char* label, std::uint64_t* id) {
  fence_if_own();
  *id = probe_next_id++;
  say(what, label, *id);
}

}  // namespace

extern "C" {

void kokkosp_init_library(int position, std::uint64_t version, std::uint32_t, void*) {
  probe_position = position;
  say("init", "-", version);
}
void kokkosp_finalize_library() { say("finalize", "-", 0); }
void kokkosp_request_tool_settings(std::uint32_t, kp::abi::ToolSettings* settings) {
  if (!fencing_is("kokkos")) settings->requires_global_fencing = false;
}
void kokkosp_provide_tool_programming_interface(std::uint32_t,
                                                kp::abi::ToolProgrammingInterface actions) {
  probe_fence = actions.fence;
}
void kokkosp_parse_args(int count, char** words) {
  say("arguments", words[count - 1], static_cast<std::uint64_t>(count));
}
void kokkosp_print_help(char* program) { say("help", program, 0); }
void kokkosp_declare_metadata(const char* key, const char* value) { say(key, value, 0); }

#define PROBE_SPAN(name)                                                           \
  void kokkosp_begin_##name(const char* label, std::uint32_t, std::uint64_t* id) { \
    begin("begin " #name, label, id);                                              \
  }                                                                                \
  void kokkosp_end_##name(std::uint64_t id) { say("end " #name, "-", id); }
PROBE_SPAN(parallel_for)
PROBE_SPAN(parallel_reduce)
PROBE_SPAN(parallel_scan)
PROBE_SPAN(single)
PROBE_SPAN(fence)

void kokkosp_push_profile_region(const char* label) { say("push", label, 0); }
void kokkosp_pop_profile_region() { say("pop", "-", 0); }
void kokkosp_allocate_data(kp::abi::SpaceHandle space, const char* label, const void*,
                           std::uint64_t bytes) {
  fence_if_own();
  say("allocate in", space.name.data(), 0);
  say("allocate", label, bytes);
}
void kokkosp_deallocate_data(kp::abi::SpaceHandle, const char* label, const void*,
                             std::uint64_t bytes) {
  say("free", label, bytes);
}
void kokkosp_begin_deep_copy(kp::abi::SpaceHandle, const char* to, const void*,
                             kp::abi::SpaceHandle, const char* from, const void*,
                             std::uint64_t bytes) {
  say(to, from, bytes);
}
void kokkosp_end_deep_copy() { say("end copy", "-", 0); }
void kokkosp_create_profile_section(const char* label, std::uint32_t* id) {
  *id = 7;
  say("create", label, *id);
}
void kokkosp_start_profile_section(std::uint32_t id) { say("start", "-", id); }
void kokkosp_stop_profile_section(std::uint32_t id) { say("stop", "-", id); }
void kokkosp_destroy_profile_section(std::uint32_t id) { say("destroy", "-", id); }
void kokkosp_profile_event(const char* label) { say("mark", label, 0); }
void kokkosp_dual_view_sync(const char* label, const void*, bool device) {
  say("sync", label, device ? 1 : 0);
}
void kokkosp_dual_view_modify(const char* label, const void*, bool device) {
  say("modify", label, device ? 1 : 0);
}
}
