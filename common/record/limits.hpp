// What keeps memory bounded in a run of any length. docs/limits.md states these to users.
#pragma once

#include <cstddef>
#include <string_view>

namespace kp::limits {

constexpr std::size_t region_depth = 1024;
constexpr std::size_t labels = 250'000;
constexpr std::size_t label_bytes = std::size_t{64} << 10U;
constexpr std::size_t all_label_bytes = std::size_t{16} << 20U;
/// Further labels only cost the thread a lock. So many have a step number, and do not come again.
constexpr std::size_t labels_known_to_a_thread = 20'000;
constexpr std::size_t call_paths = 250'000;
/// Further paths, only for labels that have one already.
constexpr std::size_t reserve_call_paths = 50'000;
/// Where no tool wants a call tree, kernels still get this many nodes, which the fast path needs.
constexpr std::size_t call_paths_for_fast_path = 20'000;
/// Kernels, copies and fences open inside each other on one thread. More have surely thrown.
constexpr std::size_t nested_operations = 16;
/// Those per thread that nothing nests under any more, but whose end may still come.
constexpr std::size_t detached_operations = 4096;
/// GPU launches whose records are looked for: the newest, and older ones that have had none.
constexpr std::size_t recent_launches = 16'384;
constexpr std::size_t overdue_launches = 131'072;
constexpr std::size_t external_paths = 50'000;
constexpr std::size_t streams = 1024;
/// Groups of launches, for each call path.
constexpr std::size_t launch_shapes = 16;
/// A thread with more call paths keeps no slices of the run.
constexpr std::size_t sliced_paths = 20'000;
/// Past this many on a thread, its slices get longer.
constexpr std::size_t slice_amounts = 131'072;
/// Pairs of a region and a function that was sampled in it.
constexpr std::size_t sampled_functions = 2000;
/// Of samples from between two events.
constexpr std::size_t sampled_addresses = 16'384;
/// Those that wait for the GPU's records.
constexpr std::size_t host_stays = 65'536;
/// Bursts of GPU counters that wait for records, and the records that one of them keeps.
constexpr std::size_t open_counter_bursts = 32;
constexpr std::size_t work_of_counter_burst = 65'536;

constexpr std::string_view folded_label = "(other labels: over the limit)";
constexpr std::string_view folded_regions_label = "(deeper regions: over the limit)";
constexpr std::string_view cut_label_suffix = "... (cut)";

}  // namespace kp::limits
