// Programs on the real Kokkos, each with one known fault or none. The first argument picks one.
// The tests find a line by the comment at its end.
#include <Kokkos_Core.hpp>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>

namespace planted {

constexpr int size = 1000;

template <class Value>
using Array = Kokkos::View<Value*>;

template <class Value>
Array<Value> unwritten(const char* label) {
  return Array<Value>(Kokkos::ViewAllocateWithoutInitializing(std::string(label)), size);
}

/// In the 31st step, the entries from 990 on take the root of a negative number.
template <class Real>
void nan_in_step_31() {
  const Array<Real> energy("energy", size);
  const Array<Real> speed("speed", size);  // speed
  const Array<Real> flux("flux", size);
  for (int step = 1; step <= 40; ++step) {
    const auto cool = KOKKOS_LAMBDA(int i) { energy(i) = Real(i >= 990 ? 61 - 2 * step : 4); };
    const auto sound = KOKKOS_LAMBDA(int i) { speed(i) = std::sqrt(energy(i)); };
    const auto advect = KOKKOS_LAMBDA(int i) { flux(i) = 2 * speed(i); };
    Kokkos::Profiling::pushRegion("step");
    Kokkos::parallel_for("cool", size, cool);
    Kokkos::Profiling::pushRegion("eos");
    Kokkos::parallel_for("sound", size, sound);  // sound
    Kokkos::Profiling::popRegion();
    Kokkos::parallel_for("advect", size, advect);
    Kokkos::Profiling::popRegion();
  }
}

void uninitialized_read() {
  const Array<double> input = unwritten<double>("input");
  const Array<double> output("output", size);
  const auto fill = KOKKOS_LAMBDA(int i) {
    if (i != 500) input(i) = i;
  };
  const auto scale = KOKKOS_LAMBDA(int i) { output(i) = 3 * input(i) + 1; };
  Kokkos::parallel_for("fill", size, fill);
  Kokkos::parallel_for("scale", size, scale);  // scale
}

void use_after_free() {
  Array<double> temporary("temporary", size);
  const Array<double> output("output", size);
  const double* dangling = temporary.data();
  temporary = Array<double>();
  // The allocator may reuse the start of the block.
  const auto gather = KOKKOS_LAMBDA(int i) { output(i) = i >= 900 ? dangling[i] + 1 : 0; };
  Kokkos::parallel_for("gather", size, gather);  // gather
}

void nan_from_host_code() {
  const Array<double> field("field", size);
  const Kokkos::View<double*, Kokkos::HostSpace> boundary("boundary", size);
  boundary(7) = std::nan("");
  Kokkos::deep_copy(field, boundary);  // upload
}

/// All that looks like a fault and is none.
void no_fault() {
  const Array<int> indices("indices", size);
  const Array<std::uint64_t> masks("masks", size);
  const Array<double> half_written = unwritten<double>("half written");
  const Array<double> copy = unwritten<double>("copy");
  const Array<float> never_written = unwritten<float>("never written");
  const Array<double> empty("empty", 0);
  const Array<double> tiny("tiny", 1);
#ifdef KOKKOS_ENABLE_CUDA
  const Kokkos::View<double*, Kokkos::CudaHostPinnedSpace> pinned("pinned", size);
  const Array<double> pooled("large enough for cudaMallocAsync", 1000 * size);
#endif
  const Kokkos::DefaultExecutionSpace::memory_space space;
  void* raw = space.allocate("raw", 256);
  const auto fill = KOKKOS_LAMBDA(int i) {
    indices(i) = i % 2 == 0 ? -1 : INT_MAX;
    masks(i) = ~std::uint64_t{0} << 51U;  // The very bits of 0.0 / 0.0.
    if (i < size / 2) half_written(i) = i;
  };
  Kokkos::parallel_for("fill", size, fill);
  Kokkos::deep_copy(copy, half_written);
  double sum = 0;
  const auto add = KOKKOS_LAMBDA(int i, double& partial) { partial += copy(i) + tiny(0); };
  Kokkos::parallel_reduce("add", size / 2, add, sum);
  space.deallocate("raw", raw, 256);
  std::printf("sum %g\n", sum);
}

}  // namespace planted

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "double") planted::nan_in_step_31<double>();
  if (name == "float") planted::nan_in_step_31<float>();
  if (name == "uninitialized") planted::uninitialized_read();
  if (name == "freed") planted::use_after_free();
  if (name == "host") planted::nan_from_host_code();
  if (name == "none") planted::no_fault();
  Kokkos::fence();
  std::printf("ran to its end\n");
}
