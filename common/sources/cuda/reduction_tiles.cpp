#include "sources/cuda/reduction_tiles.hpp"

#include <cupti.h>
#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "kokkos/md_range.hpp"

namespace kp {
namespace {

/// How many words can be read from `address` on. A launch does not say how long its argument is,
/// but that is a copy on the launching thread's stack, whose end is known. 0 for any other place.
std::size_t words_to_end_of_stack(const void* address) {
  thread_local const auto stack = [] {
    void* lowest = nullptr;
    std::size_t bytes = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &bytes);
      pthread_attr_destroy(&attributes);
    }
    const auto begin = reinterpret_cast<std::uintptr_t>(lowest);
    return std::pair(begin, begin + bytes);
  }();
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const bool is_in_use = frame >= stack.first && place >= frame && place < stack.second;
  return is_in_use && place % 8 == 0 ? (stack.second - place) / 8 : 0;
}

}  // namespace

void ReductionTiles::see_launch(const CUpti_CallbackData& call) noexcept {
  constexpr std::size_t most_words = 1024;
  constexpr std::size_t most_waiting = 65'536;  // Some launches never get a record.
  // Kokkos's other ways to launch pass the functor through memory, and no argument holds it.
  if (call.symbolName == nullptr ||
      md_range_kernel(call.symbolName) != MdRangeKernel::parallel_reduce ||
      std::strstr(call.symbolName, "launch_local_memory") == nullptr)
    return;
  void** arguments = static_cast<const cuLaunchKernel_params*>(call.functionParams)->kernelParams;
  if (arguments == nullptr) return;
  const std::uint32_t points =
      find_tile_points(static_cast<const std::int64_t*>(arguments[0]),
                       std::min(most_words, words_to_end_of_stack(arguments[0])));
  try {
    const std::lock_guard lock(mutex_);
    if (points_by_launch_.size() == most_waiting) points_by_launch_.clear();
    points_by_launch_[call.correlationId] = points;
  } catch (const std::bad_alloc&) {
    return;  // The tile stays unknown.
  }
}

std::uint32_t ReductionTiles::take(std::uint32_t launch) {
  const std::lock_guard lock(mutex_);
  const auto entry = points_by_launch_.extract(launch);
  return entry ? entry.mapped() : 0;
}

}  // namespace kp
