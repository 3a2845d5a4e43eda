// As lists of JSON numbers, the slices of 500 kernels would take megabytes, and most of the time of
// reading a profile. So a series is one string of short integers: a power of ten, and then each
// slice's amount in that unit. A negative number stands for that many empty slices.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/slices.hpp"

namespace kp {

/// By the value of `Sliced`.
constexpr std::array<std::string_view, 8> sliced_names{"calls",
                                                       "seconds",
                                                       "bytes",
                                                       "gpu_seconds",
                                                       "gpu_idle_seconds",
                                                       "gpu_busy_seconds",
                                                       "gpu_kernel_seconds",
                                                       "joules"};

/// A sum of ranks is `exact`, so that it does not depend on the order in which they were merged.
enum class SeriesDigits : std::uint8_t { four, exact };

/// Calls are always exact.
std::string to_series_text(const Slices::Series& series, SeriesDigits digits);

/// Its amounts are empty if all were 0. Throws `FormatError`.
Slices::Series from_series_text(Sliced quantity, std::string_view text);

}  // namespace kp
