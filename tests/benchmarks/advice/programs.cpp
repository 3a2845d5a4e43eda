// kp_advice_programs CASE VARIANT runs one program of the benchmark of advice, and prints its time.
// With no argument it prints what it was built for.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#ifdef KP_HAS_MPI
#include <mpi.h>
#endif

#include "benchmarks/advice/cases.hpp"

// nvcc allows no device lambda in an unnamed namespace.
namespace kp::test {

using Vector = Kokkos::View<double*>;
using Matrix = Kokkos::View<double**>;
using Square = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

constexpr bool on_gpu =
    !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

/// So that each program runs for some tenths of a second.
constexpr int sized(int for_host, int for_gpu) { return on_gpu ? for_gpu : for_host; }

Vector unset(const std::string& label, int size) {
  return Vector(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                static_cast<std::size_t>(size));
}

Vector ones(const std::string& label, int size) {
  Vector x = unset(label, size);
  Kokkos::parallel_for(
      "set", size, KOKKOS_LAMBDA(int i) { x(i) = 1; });
  return x;
}

KOKKOS_INLINE_FUNCTION double iterated(double x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = x * 0.999 + 0.001;
  return x;
}

void work(const Vector& x, int rounds) {
  Kokkos::parallel_for(
      "work", x.size(), KOKKOS_LAMBDA(int i) { x(i) = iterated(x(i), rounds); });
}

/// Takes a millisecond or two on any back end.
struct LongKernel {
  Vector x = ones("x", sized(2000 * Kokkos::DefaultHostExecutionSpace().concurrency(), 1 << 22));
  void operator()(int tenths = 10) const { work(x, tenths * sized(50, 1000)); }
};

/// The look-alike for advice on many small operations: too few of them to matter.
template <class Operation>
void between_long_kernels(Operation operation) {
  const LongKernel kernel;
  for (int step = 0; step < 120; ++step) {
    kernel(40);
    operation();
  }
}

void large_temporary(Variant variant) {
  const int size = variant == Variant::look_alike ? 1'000'000 : 5'000'000;
  const Vector u = ones("u", size);
  std::vector<Vector> kept;  // The look-alike needs all of them to the end.
  for (int step = 0; step < (variant == Variant::look_alike ? 12 : sized(40, 500)); ++step) {
    const bool is_kept = variant == Variant::mended && step > 0;
    const Vector flux = is_kept ? kept.back() : unset("flux", size);
    if (variant != Variant::mistake) kept.push_back(flux);
    Kokkos::parallel_for(
        "flux", size, KOKKOS_LAMBDA(int i) { flux(i) = u(i) + 1; });
    Kokkos::parallel_for(
        "update", size, KOKKOS_LAMBDA(int i) { u(i) += flux(i) * 1e-3; });
  }
}

void small_temporary(Variant variant) {
  if (variant == Variant::look_alike) return between_long_kernels([] { unset("scratch", 64); });
  Vector scratch = unset("scratch", 64);
  const LongKernel kernel;
  for (int step = 0; step < 50; ++step) {
    kernel();
    for (int cell = 0; cell < sized(20'000, 200) && variant == Variant::mistake; ++cell)
      scratch = unset("scratch", 64);
  }
}

void needless_initialization(Variant variant) {
  const int size = variant == Variant::look_alike ? 5'000'000 : 30'000'000;
  const Vector a =
      variant == Variant::mended ? unset("a", size) : Vector("a", static_cast<std::size_t>(size));
  for (int step = 0; step < (variant == Variant::look_alike ? 500 : 2); ++step)
    Kokkos::parallel_for(
        "set", size, KOKKOS_LAMBDA(int i) { a(i) = i + step; });
}

/// The mistake makes many calls of `operation` in each step, and the mended program calls `remedy`.
template <class Operation, class Remedy>
void many_operations(Variant variant, int calls, Operation operation, Remedy remedy) {
  if (variant == Variant::look_alike) return between_long_kernels(operation);
  const LongKernel kernel;
  for (int step = 0; step < 50; ++step) {
    kernel();
    if (variant == Variant::mended) remedy();
    for (int call = 0; call < calls && variant == Variant::mistake; ++call) operation();
  }
}

void useless_copy(Variant variant) {
  const Vector state = ones("state", 1000);
  many_operations(
      variant, sized(20'000, 500), [&] { Kokkos::deep_copy(state, state); }, [] {});
}

void small_copies(Variant variant) {
  constexpr int calls = sized(10'000, 200);
  const Vector value = ones("value", 1);
  const Vector values = ones("values", calls);
  const auto host_value = Kokkos::create_mirror(value);
  const auto host_values = Kokkos::create_mirror(values);
  many_operations(
      variant, calls, [&] { Kokkos::deep_copy(host_value, value); },
      [&] { Kokkos::deep_copy(host_values, values); });
}

void idle_fence(Variant variant) {
  many_operations(
      variant, sized(50'000, 1000), [] { Kokkos::fence(); }, [] { Kokkos::fence(); });
}

void tiny_kernels(Variant variant) {
  const bool is_serial = !on_gpu && Kokkos::DefaultExecutionSpace().concurrency() == 1;
  const int rows = is_serial ? 100'000 : sized(2000, 500);
  const int columns = is_serial ? 4 : 64;
  const Vector x = ones("x", rows * columns);
  if (variant == Variant::look_alike) {  // As many launches, each with real work.
    const Vector y = ones("y", sized(100 * Kokkos::DefaultExecutionSpace().concurrency(), 1 << 20));
    for (int launch = 0; launch < 10'000; ++launch) work(y, is_serial ? 50 : 400);
    return;
  }
  const LongKernel kernel;
  for (int step = 0; step < 50; ++step) {
    kernel();
    const int launches = variant == Variant::mended ? 1 : rows;
    const int size = rows * columns / launches;
    for (int launch = 0; launch < launches; ++launch)
      Kokkos::parallel_for(
          "row", size, KOKKOS_LAMBDA(int i) { x(launch * size + i) += 1; });
  }
}

void blocking_reduction(Variant variant) {
  const bool is_long = variant == Variant::look_alike;
  const Vector x = ones("x", 1 << 21);
  const Kokkos::View<double> total("total");
  const int rounds = is_long ? 20'000 : 1;
  const auto add = KOKKOS_LAMBDA(int i, double& sum) { sum += iterated(x(i), rounds); };
  for (int step = 0; step < (is_long ? 100 : 10'000); ++step) {
    double sum = 0;
    if (variant == Variant::mended) {
      Kokkos::parallel_reduce("norm", x.size(), add, total);
    } else {
      Kokkos::parallel_reduce("norm", x.size(), add, sum);
    }
  }
}

constexpr int side = 4096;

void low_parallelism(Variant variant) {
  const Matrix a("a", side, side);
  for (int step = 0; step < 100; ++step) {
    if (variant == Variant::mistake) {
      Kokkos::parallel_for(
          "rows", side, KOKKOS_LAMBDA(int i) {
            for (int j = 0; j < side; ++j) a(i, j) += 1;
          });
      continue;
    }
    Kokkos::parallel_for(
        "entries", side * side, KOKKOS_LAMBDA(int n) { a(n % side, n / side) += 1; });
    // As few blocks as the mistake has, but over at once.
    if (variant == Variant::look_alike)
      Kokkos::parallel_for(
          "boundary", side, KOKKOS_LAMBDA(int i) { a(i, 0) = 0; });
  }
}

void far_from_limit(Variant variant) {
  constexpr int size = 1 << 22;
  const Kokkos::View<double*> x("x", size);
  const Kokkos::View<double> total("total");
  for (int step = 0; step < 300; ++step) {
    if (variant == Variant::mistake) {
      Kokkos::parallel_for(
          "sum", size, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&total(), x(i) + 1); });
    } else if (variant == Variant::mended) {
      Kokkos::parallel_reduce(
          "sum", size, KOKKOS_LAMBDA(int i, double& sum) { sum += x(i) + 1; }, total);
    } else {
      // As slow for its few bytes, but for good reason.
      Kokkos::parallel_for(
          "series", size, KOKKOS_LAMBDA(int i) {
            double value = x(i);
            for (int term = 0; term < 20'000; ++term) value = value / 2 + 1;
            x(i) = value;
          });
    }
  }
}

Square square_for(Variant variant) {
  return variant == Variant::mended ? Square({0, 0}, {side, side}, {64, 4})
                                    : Square({0, 0}, {side, side});
}

void poor_tile_for(Variant variant) {
  const Matrix a("a", side, side);
  // The look-alike has the same tile, and so much arithmetic that it does not matter.
  const int rounds = variant == Variant::look_alike ? 2000 : 1;
  for (int step = 0; step < (variant == Variant::look_alike ? 100 : 500); ++step) {
    Kokkos::parallel_for(
        "update", square_for(variant),
        KOKKOS_LAMBDA(int i, int j) { a(i, j) = iterated(a(i, j), rounds); });
  }
}

void poor_tile_reduce(Variant variant) {
  const Matrix a("a", side, side);
  const Kokkos::View<double> total("total");
  // The look-alike is launched alike and is as slow, with a good tile.
  const int rounds = variant == Variant::look_alike ? 500 : 0;
  const Square square = square_for(variant == Variant::mistake ? variant : Variant::mended);
  for (int step = 0; step < 200; ++step) {
    Kokkos::parallel_reduce(
        "sum", square,
        KOKKOS_LAMBDA(int i, int j, double& sum) { sum += iterated(a(i, j), rounds); }, total);
  }
}

void pageable_copy(Variant variant) {
#ifdef KOKKOS_ENABLE_CUDA
  using Pinned = Kokkos::CudaHostPinnedSpace;
#else
  using Pinned = Kokkos::HostSpace;
#endif
  const Vector x = ones("x", 1 << 24);
  const auto run = [&](const auto& mirror) {
    for (int step = 0; step < 50; ++step) {
      work(x, 1000);
      if (variant != Variant::look_alike || step == 0) Kokkos::deep_copy(mirror, x);
    }
  };
  const auto no_zeros = Kokkos::view_alloc(Kokkos::WithoutInitializing, "x_mirror");
  if (variant == Variant::mended)
    return run(Kokkos::View<double*, Kokkos::LayoutLeft, Pinned>(no_zeros, x.size()));
  run(Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::HostSpace>(no_zeros, x.size()));
}

void starving_fences(Variant variant) {
  if (variant == Variant::look_alike) return between_long_kernels([] { Kokkos::fence(); });
  const Vector x = ones("x", 1 << 22);
  for (int step = 0; step < 10'000; ++step) {
    work(x, 1);
    if (variant == Variant::mistake) Kokkos::fence();
  }
}

[[gnu::noinline]] void react(double* cells, int count) {
  for (int cell = 0; cell < count; ++cell) cells[cell] = iterated(cells[cell], 500);
}

/// On a GPU the look-alike's host code overlaps a kernel, and on the host it is parallel itself.
void serial_chemistry(Variant variant) {
  constexpr int count = 4000;
  const LongKernel kernel;
  const Vector cells = ones("cells", count);
  std::vector<double> host_cells(count, 1);
  for (int step = 0; step < 60; ++step) {
    kernel(variant == Variant::look_alike && on_gpu ? 60 : 10);
    Kokkos::Profiling::pushRegion("chemistry");
    if (variant == Variant::mended) {
      Kokkos::parallel_for(
          "react", count, KOKKOS_LAMBDA(int i) { cells(i) = iterated(cells(i), 500); });
    } else if (variant == Variant::mistake || on_gpu) {
      react(host_cells.data(), count);
    } else {
#ifdef _OPENMP
#pragma omp parallel for
#endif
      for (double& cell : host_cells) react(&cell, 1);
    }
    Kokkos::Profiling::popRegion();
  }
}

/// The variants differ in their environment.
void short_kernels(Variant /*variant*/) {
  const Vector x = ones("x", 3000);
  for (int step = 0; step < 5000; ++step) work(x, 100);
}

void uneven_iterations(Variant variant) {
  constexpr int count = 4096;
  const Vector x = ones("x", count);
  const int threads = Kokkos::DefaultExecutionSpace().concurrency();
  // The look-alike's iterations differ as much, but each thread gets its share of the dear ones.
  const int period = variant == Variant::look_alike ? 16 : count;
  const auto relax = KOKKOS_LAMBDA(int i) {
    x(i) = iterated(x(i), i % period < period / 4 ? 2000 : 20);
  };
  for (int step = 0; step < 50 * std::min(threads, 4); ++step) {
    if (variant == Variant::mended) {
      Kokkos::parallel_for("relax",
                           Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(0, count), relax);
    } else {
      Kokkos::parallel_for("relax", count, relax);
    }
  }
}

void uneven_ranks([[maybe_unused]] Variant variant) {
#ifdef KP_HAS_MPI
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const LongKernel kernel;
  for (int step = 0; step < 100; ++step) {
    // The look-alike's ranks differ by too little to be worth it.
    const int difference = variant == Variant::mistake      ? 20
                           : variant == Variant::look_alike ? 1
                                                            : 0;
    kernel(40 + (rank == 0 ? -difference : difference));
    MPI_Barrier(MPI_COMM_WORLD);
  }
#endif
}

/// The look-alike has the same calls in no order.
void growing_work(Variant variant) {
  const LongKernel kernel;
  for (int step = 0; step < 200; ++step) {
    const int age = variant == Variant::mistake      ? step
                    : variant == Variant::look_alike ? step * 37 % 200
                                                     : 0;
    kernel(10 + age / 8);
  }
}

/// The look-alike frees its buffer late.
void leak(Variant variant) {
  void* buffer = Kokkos::kokkos_malloc("buffer", 1 << 16);
  LongKernel{}(200);
  if (variant == Variant::mended) Kokkos::kokkos_free(buffer);
  if (variant == Variant::look_alike)
    Kokkos::push_finalize_hook([=] { Kokkos::kokkos_free(buffer); });
}

void unlabelled_kernels(Variant variant) {
  const Vector x = LongKernel().x;
  const auto relax = KOKKOS_LAMBDA(int i) { x(i) = iterated(x(i), 5000); };
  if (variant == Variant::mistake) return Kokkos::parallel_for(x.size(), relax);
  Kokkos::parallel_for(variant == Variant::mended ? "relax" : "Solver::relax", x.size(), relax);
}

void run_program(const std::string& name, Variant variant) {
  const std::map<std::string, void (*)(Variant)> programs{
      {"repeated-allocation/large", large_temporary},
      {"repeated-allocation/small", small_temporary},
      {"needless-initialization", needless_initialization},
      {"useless-copy", useless_copy},
      {"small-copies", small_copies},
      {"idle-fence", idle_fence},
      {"tiny-kernels", tiny_kernels},
      {"blocking-reduction", blocking_reduction},
      {"low-parallelism", low_parallelism},
      {"poor-tile/for", poor_tile_for},
      {"poor-tile/reduce", poor_tile_reduce},
      {"far-from-limit", far_from_limit},
      {"pageable-copy", pageable_copy},
      {"gpu-idle/fences", starving_fences},
      {"gpu-idle/host", serial_chemistry},
      {"host-code", serial_chemistry},
      {"oversubscribed", short_kernels},
      {"thread-imbalance", uneven_iterations},
      {"rank-imbalance", uneven_ranks},
      {"slowdown", growing_work},
      {"leak", leak},
      {"unlabelled-kernels", unlabelled_kernels}};
  const auto start = std::chrono::steady_clock::now();
  programs.at(name)(variant);
  Kokkos::fence();
  std::printf("seconds: %.6f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace kp::test

int main(int argc, char** argv) {
  using namespace kp::test;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 2) return std::puts(Kokkos::DefaultExecutionSpace::name()) < 0 ? 1 : 0;
#ifdef KP_HAS_MPI
  const bool has_ranks = words[0] == "rank-imbalance";
  if (has_ranks) MPI_Init(&argc, &argv);
#endif
  Kokkos::initialize(argc, argv);
  const auto* const variant = std::find(variant_names.begin(), variant_names.end(), words[1]);
  run_program(words[0], static_cast<Variant>(variant - variant_names.begin()));
  Kokkos::finalize();
#ifdef KP_HAS_MPI
  if (has_ranks) MPI_Finalize();
#endif
}
