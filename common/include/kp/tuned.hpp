// MDRange kernels whose tiles libkp_autotuner chooses. For C++14 and any Kokkos from 3.4, built
// with tuning or not. There is nothing to link. Without the tuner, or with a policy that gives all
// its tile sizes, these are Kokkos's own functions.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <type_traits>
#include <utility>

#include "kp/detail/tuned_launch.hpp"

namespace kp {

/// As `Kokkos::parallel_for`. Launches with the same label and extents share one search, so give
/// each kernel a label of its own.
template <class Functor, class... Properties>
void tuned_for(const std::string& label, const Kokkos::MDRangePolicy<Properties...>& policy,
               const Functor& functor) {
  detail::launch_tuned(label, policy, 0, [&](const Kokkos::MDRangePolicy<Properties...>& tiled) {
    Kokkos::parallel_for(label, tiled, functor);
  });
}

/// As `Kokkos::parallel_reduce`. The tiles set the order in which values are combined, so the
/// rounding of a floating-point result changes during the search, and from one run to the next.
template <class Functor, class... Properties, class... Results>
void tuned_reduce(const std::string& label, const Kokkos::MDRangePolicy<Properties...>& policy,
                  const Functor& functor, Results&&... results) {
  detail::launch_tuned(label, policy, detail::reduced_bytes<std::decay_t<Results>...>(functor, 0),
                       [&](const Kokkos::MDRangePolicy<Properties...>& tiled) {
                         Kokkos::parallel_reduce(label, tiled, functor,
                                                 std::forward<Results>(results)...);
                       });
}

}  // namespace kp
