// Explicit heat diffusion. The plate starts as a product of sines, which each step only scales by
// a known factor, so the result can be checked to rounding.
#include "heat.hpp"

#include <Kokkos_Core.hpp>
#include <cmath>
#include <utility>

namespace heat {

using Plate = Kokkos::View<double**>;
using Line = Kokkos::View<double*>;
using Rows = Kokkos::RangePolicy<Kokkos::IndexType<int>>;
using Points = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

constexpr double pi = 3.14159265358979323846;

/// Having a destructor, it makes Kokkos run a kernel to construct and one to destroy its View.
struct RowHeat {
  KOKKOS_FUNCTION RowHeat() {}   // NOLINT(modernize-use-equals-default)
  KOKKOS_FUNCTION ~RowHeat() {}  // NOLINT(modernize-use-equals-default)

  double up_to_here = 0;
};

class Region {
 public:
  explicit Region(const char* name) { Kokkos::Profiling::pushRegion(name); }
  ~Region() { Kokkos::Profiling::popRegion(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

void wait_for_results() {
#if KOKKOS_VERSION >= 30500
  Kokkos::fence("wait for results");
#else
  Kokkos::fence();
#endif
}

Line make_sine(int n) {
  Line sine("sine", static_cast<std::size_t>(n));
  const auto on_host = Kokkos::create_mirror(sine);
  for (int i = 1; i + 1 < n; ++i) on_host(i) = std::sin(pi * i / (n - 1));
  Kokkos::deep_copy(sine, on_host);
  return sine;
}

void warm_up(const Plate& plate, const Line& sine, int n) {
  Kokkos::parallel_for(
      "warm up", Points({0, 0}, {n, n}),
      KOKKOS_LAMBDA(int i, int j) { plate(i, j) = sine(i) * sine(j); });
}

/// The tile suits hosts and GPUs alike. Kokkos 3.4's default is several times slower on a host.
void diffuse(const Plate& from, const Plate& to, int n, double diffusion_number) {
  Kokkos::parallel_for(
      "diffuse", Points({1, 1}, {n - 1, n - 1}, {2, 128}), KOKKOS_LAMBDA(int i, int j) {
        const double around = from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1);
        to(i, j) = from(i, j) + diffusion_number * (around - 4 * from(i, j));
      });
}

/// Nothing deletes the copy, so its memory is never freed.
void save_checkpoint(const Plate& plate) {
  const auto* copy = new Plate(Kokkos::view_alloc(Kokkos::WithoutInitializing, "checkpoint"),
                               plate.extent(0), plate.extent(1));
  Kokkos::deep_copy(*copy, plate);
}

/// One kernel gives three results: into a scalar, into a View and through a reducer.
Result measure(const Plate& plate, const Line& sine, int n, double scale) {
  const Kokkos::View<double, Kokkos::HostSpace> squared_error("squared error");
  Result result;
  Kokkos::parallel_reduce(
      "measure", Rows(0, n),
      KOKKOS_LAMBDA(int i, double& heat, double& squares, double& hottest) {
        for (int j = 0; j < n; ++j) {
          const double error = plate(i, j) - scale * sine(i) * sine(j);
          heat += plate(i, j);
          squares += error * error;
          if (plate(i, j) > hottest) hottest = plate(i, j);
        }
      },
      result.total_heat, squared_error, Kokkos::Max<double>(result.hottest));
  wait_for_results();
  result.error_norm = std::sqrt(squared_error());
  return result;
}

double heat_by_rows(const Plate& plate, int n) {
  const Kokkos::View<RowHeat*> rows("rows", static_cast<std::size_t>(n));
  Kokkos::parallel_scan(
      "accumulate rows", Rows(0, n), KOKKOS_LAMBDA(int i, double& heat, bool is_final) {
        for (int j = 0; j < n; ++j) heat += plate(i, j);
        if (is_final) rows(i).up_to_here = heat;
      });
  double total = 0;
  Kokkos::parallel_reduce(
      "read last row", Rows(n - 1, n),
      KOKKOS_LAMBDA(int i, double& heat) { heat += rows(i).up_to_here; }, total);
  return total;
}

Result cool_plate(int points_per_side, int steps, const Options& options) {
  const double diffusion_number = options.unstable ? 1e4 : 0.2;  // Stable up to 0.25.
  const int n = points_per_side;
  const auto extent = static_cast<std::size_t>(n);
  Line sine;
  Plate now;
  Plate next;
  {
    const Region region("setup");
    sine = make_sine(n);
    now = Plate("temperature", extent, extent);
    next = Plate("next temperature", extent, extent);
    warm_up(now, sine, n);
  }
  {
    const Region region("solve");
    for (int step = 0; step < steps; ++step) {
      const Region step_region("step");
      // The mistake that kp finds: the old View would do, since the kernel overwrites it.
      if (!options.reuse) next = Plate("next temperature", extent, extent);
      diffuse(now, next, n, diffusion_number);
      std::swap(now, next);
      if (options.leak && step % 10 == 0) save_checkpoint(now);
    }
  }
  const Region region("check");
  const double factor = 1 - 4 * diffusion_number * (1 - std::cos(pi / (n - 1)));
  Result result = measure(now, sine, n, std::pow(factor, steps));
  result.balance_error = std::abs(heat_by_rows(now, n) / result.total_heat - 1);
  return result;
}

}  // namespace heat
