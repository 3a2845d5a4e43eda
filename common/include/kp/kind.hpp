#pragma once

#include <cstdint>
#include <string_view>

namespace kp {

/// What a span of time is. The values up to `single` are also the type codes of a `.dat` file.
enum class Kind : std::uint8_t {
  parallel_for,
  parallel_reduce,
  parallel_scan,
  region,
  single,
  copy,
  fence,
  // Reports have the rest, but your tool gets no such `Span`.
  external,  ///< GPU work from outside Kokkos.
  mpi,
  function,  ///< Host code outside kernels, copies, fences and MPI.
  blocked,   ///< The same, while it waits for a file, a timer or a lock.
};

constexpr bool is_kernel(Kind kind) { return kind <= Kind::parallel_scan || kind == Kind::single; }

constexpr std::string_view kind_name(Kind kind) {
  switch (kind) {
    case Kind::parallel_for:
      return "for";
    case Kind::parallel_reduce:
      return "reduce";
    case Kind::parallel_scan:
      return "scan";
    case Kind::region:
      return "region";
    case Kind::single:
      return "single";
    case Kind::copy:
      return "copy";
    case Kind::fence:
      return "fence";
    case Kind::external:
      return "external";
    case Kind::mpi:
      return "mpi";
    case Kind::function:
      return "function";
    case Kind::blocked:
      return "blocked";
  }
  return {};
}

}  // namespace kp
