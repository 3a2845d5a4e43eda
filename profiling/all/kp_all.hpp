// For programs that link their tools from libkokkostools instead of loading them:
//
//   Kokkos::Tools::Experimental::set_callbacks(KokkosTools::get_event_set("kernel-timer", ""));
//   Kokkos::initialize(argc, argv);
//
// The order of an EventSet's members differs between Kokkos versions, so the set is filled here,
// by name, against the caller's headers. This header needs only C++14.
#pragma once

#include <impl/Kokkos_Profiling_Interface.hpp>
#include <stdexcept>
#include <string>

#include "kp/linked_tools.hpp"
#include "kp_config.hpp"

namespace KokkosTools {

using EventSet = Kokkos::Tools::Experimental::EventSet;

namespace detail {

struct CallbackSource {
  const char* tool;

  template <class Callback>
  void operator()(Callback& slot, const char* name) const {
    slot = reinterpret_cast<Callback>(kp::linked_callback(tool, name));
  }
};

template <class Set>
auto fill_single(Set& set, CallbackSource fill, int /*preferred*/)
    -> decltype(void(set.begin_single)) {
  fill(set.begin_single, "begin_single");
  fill(set.end_single, "end_single");
}

/// For a Kokkos that has no `Kokkos::single`.
template <class Set>
void fill_single(Set& /*set*/, CallbackSource /*fill*/, long /*fallback*/) {}

template <class Set>
void fill_event_set(Set& set, CallbackSource fill) {
  fill(set.init, "init_library");
  fill(set.finalize, "finalize_library");
  fill(set.request_tool_settings, "request_tool_settings");
  fill(set.provide_tool_programming_interface, "provide_tool_programming_interface");
  fill(set.parse_args, "parse_args");
  fill(set.print_help, "print_help");
  fill(set.declare_metadata, "declare_metadata");
  fill(set.begin_parallel_for, "begin_parallel_for");
  fill(set.end_parallel_for, "end_parallel_for");
  fill(set.begin_parallel_reduce, "begin_parallel_reduce");
  fill(set.end_parallel_reduce, "end_parallel_reduce");
  fill(set.begin_parallel_scan, "begin_parallel_scan");
  fill(set.end_parallel_scan, "end_parallel_scan");
  fill_single(set, fill, 0);
  fill(set.begin_fence, "begin_fence");
  fill(set.end_fence, "end_fence");
  fill(set.push_region, "push_profile_region");
  fill(set.pop_region, "pop_profile_region");
  fill(set.begin_deep_copy, "begin_deep_copy");
  fill(set.end_deep_copy, "end_deep_copy");
  fill(set.allocate_data, "allocate_data");
  fill(set.deallocate_data, "deallocate_data");
  fill(set.create_profile_section, "create_profile_section");
  fill(set.start_profile_section, "start_profile_section");
  fill(set.stop_profile_section, "stop_profile_section");
  fill(set.destroy_profile_section, "destroy_profile_section");
  fill(set.profile_event, "profile_event");
  fill(set.sync_dual_view, "dual_view_sync");
  fill(set.modify_dual_view, "dual_view_modify");
}

}  // namespace detail

/// The callbacks of the tool named `profiler`, or none for an empty name. Throws
/// `std::runtime_error` for an unknown one. No tool of this suite takes `options`.
inline EventSet get_event_set(const char* profiler, const char* /*options*/) {
  EventSet set{};
  if (profiler == nullptr || *profiler == '\0') return set;
  detail::fill_event_set(set, {profiler});
  if (set.init == nullptr) {
    throw std::runtime_error(std::string("Profiler not supported: ") + profiler +
                             " (unknown tool)");
  }
  return set;
}

}  // namespace KokkosTools
