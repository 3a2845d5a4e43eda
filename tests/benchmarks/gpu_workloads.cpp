// The Kokkos program that kp_gpu_timing runs under each tool. It prints microseconds per step.
#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdio>
#include <string>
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

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may end that way
int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3 && argc != 5) {
    std::puts("usage: kp_gpu_workloads <steps> axpy | <steps> spin <nanoseconds> <streams>");
    return 2;
  }
  const int steps = std::stoi(argv[1]);
  std::printf("microseconds per step: %f\n",
              argc == 3 ? axpy(steps) : spin(steps, std::stoull(argv[3]), std::stoul(argv[4])));
}
