// The Kokkos program that kp_gpu_timing and kp_gpu_sampling run. It prints microseconds per step.
#include <Kokkos_Core.hpp>
#include <Kokkos_Graph.hpp>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

using Space = Kokkos::DefaultExecutionSpace;

KOKKOS_INLINE_FUNCTION std::uint64_t now_ns() {
#ifdef __CUDA_ARCH__
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
#else
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count());
#endif
}

/// A kernel whose length is known.
struct Spin {
  std::uint64_t ns;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    const std::uint64_t end = now_ns() + ns;
    while (now_ns() < end) {
    }
  }
};

struct Axpy {
  Kokkos::View<double*> x;
  Kokkos::View<double*> y;

  KOKKOS_FUNCTION void operator()(int index) const { y(index) += 2 * x(index); }
};

/// Each size is a type of its own, so that Nsight Compute can tell the kernels apart.
template <int log_size>
struct Triad {
  static constexpr int size = 1 << log_size;
  Kokkos::View<double*> a{"a", size};
  Kokkos::View<double*> b{"b", size};
  Kokkos::View<double*> c{"c", size};

  KOKKOS_FUNCTION void operator()(int index) const { a(index) = b(index) + 2 * c(index); }
};

/// It uses 8 of the 64 bytes that each read fetches.
struct StridedCopy {
  static constexpr int size = 1 << 23;
  Kokkos::View<double*> to{"to", size};
  Kokkos::View<double*> from{"from", std::size_t{8} * size};

  KOKKOS_FUNCTION void operator()(int index) const { to(index) = from(8 * index); }
};

template <class Real>
struct Polynomial {
  static constexpr int size = 1 << 20;
  Kokkos::View<Real*> x{"x", size};

  KOKKOS_FUNCTION void operator()(int index) const {
    Real value = x(index);
    for (int degree = 0; degree < 4096; ++degree) value = value * Real{0.5} + 1;
    x(index) = value;
  }
};

Space new_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  return Space(stream);
#else
  return {};
#endif
}

/// `step` takes a label, so that the warm-up has a row of its own in the tools' reports.
template <class Step>
double microseconds_per_step(int steps, Step step) {
  for (int index = 0; index < 100; ++index) step("warm-up");
  Kokkos::fence();
  const std::string label = "measured";
  const Kokkos::Timer timer;
  for (int index = 0; index < steps; ++index) step(label);
  Kokkos::fence();
  return timer.seconds() * 1e6 / steps;
}

double spin(int steps, std::uint64_t ns, std::size_t stream_count) {
  std::vector<Space> streams(1);
  while (streams.size() < stream_count) streams.push_back(new_stream());
  return microseconds_per_step(steps, [&](const std::string& label) {
    for (const Space& stream : streams)
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(stream, 0, 1), Spin{ns});
  });
}

double axpy(int steps) {
  constexpr int size = 1 << 20;
  const Axpy kernel{Kokkos::View<double*>("x", size), Kokkos::View<double*>("y", size)};
  return microseconds_per_step(
      steps, [&](const std::string& label) { Kokkos::parallel_for(label, size, kernel); });
}

/// Kernels whose bytes and limits are known.
double known_limits(int steps) {
  const Triad<26> large;
  const Triad<24> medium;
  const Triad<21> small;
  const StridedCopy strided;
  const Polynomial<double> fp64;
  const Polynomial<float> fp32;
  return microseconds_per_step(steps, [&](const std::string& /*label*/) {
    Kokkos::parallel_for("large triad", Triad<26>::size, large);
    Kokkos::parallel_for("fp64", Polynomial<double>::size, fp64);
    Kokkos::parallel_for("medium triad", Triad<24>::size, medium);
    Kokkos::parallel_for("strided copy", StridedCopy::size, strided);
    Kokkos::parallel_for("small triad", Triad<21>::size, small);
    Kokkos::parallel_for("fp32", Polynomial<float>::size, fp32);
    Kokkos::parallel_for("one thread", 1, Spin{200'000});
  });
}

// In the next three, kp may detach from the GPU at each fence.

double fenced(int steps, const Space& stream = {}) {
  return microseconds_per_step(steps, [&](const std::string& label) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(stream, 0, 1), Spin{10'000});
    Kokkos::fence();
  });
}

double graph(int steps) {
  const auto chain = Kokkos::Experimental::create_graph(new_stream(), [](const auto& root) {
    root.then_parallel_for("first", 1, Spin{5'000}).then_parallel_for("second", 1, Spin{5'000});
  });
  return microseconds_per_step(steps, [&](const std::string& /*label*/) {
    chain.submit();
    Kokkos::fence();
  });
}

/// The other threads start after the first thread has launched for a while.
double threads(int steps) {
  const double alone = fenced(steps);
  std::vector<std::thread> others(3);
  for (std::thread& thread : others)
    thread = std::thread([steps, stream = new_stream()] { fenced(steps, stream); });
  fenced(steps);
  for (std::thread& thread : others) thread.join();
  return alone;
}

double run_workload(int steps, const std::vector<std::string>& words) {
  const std::string& name = words.at(0);
  if (name == "spin") return spin(steps, std::stoull(words.at(1)), std::stoul(words.at(2)));
  if (name == "limits") return known_limits(steps);
  if (name == "fenced") return fenced(steps);
  if (name == "graph") return graph(steps);
  return name == "threads" ? threads(steps) : axpy(steps);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may end that way
int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3 && argc != 5) {
    std::puts(
        "usage: kp_gpu_workloads <steps> axpy|limits|fenced|graph|threads, or <steps> spin "
        "<nanoseconds> <streams>");
    return 2;
  }
  std::printf("microseconds per step: %f\n",
              run_workload(std::stoi(argv[1]), {argv + 2, argv + argc}));
}
