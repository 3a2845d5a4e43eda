// Stands for a Kokkos that has `single`, and its callbacks in an order that no release has.
#pragma once

#include <cstdint>

namespace Kokkos {
namespace Tools {
namespace Experimental {

struct EventSet {
  using Begin = void (*)(const char*, std::uint32_t, std::uint64_t*);
  using End = void (*)(std::uint64_t);
  using Unused = void (*)();

  End end_single, end_parallel_scan, end_parallel_reduce, end_parallel_for, end_fence;
  Begin begin_single, begin_parallel_scan, begin_parallel_reduce, begin_parallel_for, begin_fence;
  Unused init, request_tool_settings, provide_tool_programming_interface, parse_args, print_help,
      declare_metadata, begin_deep_copy, end_deep_copy, allocate_data, deallocate_data,
      create_profile_section, start_profile_section, stop_profile_section, destroy_profile_section,
      profile_event, sync_dual_view, modify_dual_view, request_output_values;
  void (*push_region)(const char*);
  void (*pop_region)();
  void (*finalize)();
};

}  // namespace Experimental
}  // namespace Tools
}  // namespace Kokkos
