// How fast view-check reads a View in host memory, beside a plain sum over the same memory. It
// times whole launches on the mock Kokkos, each of which makes two checks.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "debugging/mock_view.hpp"

namespace kp::test {
namespace {

volatile double kept_sum = 0;

/// In GB/s, from the fastest of several runs.
template <class Work>
double speed_of(std::size_t bytes, Work work) {
  double best = HUGE_VAL;
  for (int run = 0; run < 15; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count());
  }
  return static_cast<double>(bytes) / best / 1e9;
}

template <class Fill>
void compare(const MockKokkos& kokkos, std::size_t mebibytes, const char* contents, Fill fill) {
  const std::size_t bytes = mebibytes << 20U;
  const std::size_t words = bytes / 8;
  MockView view(kokkos, contents, words);
  for (std::size_t index = 0; index < words; ++index) fill(view, index);
  const double check = speed_of(2 * bytes, [&] { kokkos.parallel_for("idle"); });
  const double sum_of_doubles = speed_of(bytes, [&] {
    double sum = 0;
    for (std::size_t index = 0; index < words; ++index) sum += view.get<double>(index);
    kept_sum = sum;
  });
  // The compiler may vectorize this one, so it is the harder to match.
  const double sum_of_integers = speed_of(bytes, [&] {
    kept_sum =
        static_cast<double>(std::accumulate(view.words(), view.words() + words, std::uint64_t{0}));
  });
  view.free(kokkos);
  std::printf("%4zu MiB  %-10s %8.1f %12.1f %13.1f %11.2f\n", mebibytes, contents, check,
              sum_of_doubles, sum_of_integers, check / std::max(sum_of_doubles, sum_of_integers));
}

void compare_all(const MockKokkos& kokkos, std::size_t mebibytes) {
  compare(kokkos, mebibytes, "doubles",
          [](MockView& view, std::size_t index) { view.set(index, std::sqrt(index)); });
  compare(kokkos, mebibytes, "floats", [](MockView& view, std::size_t index) {
    for (const std::size_t half : {2 * index, 2 * index + 1})
      view.set(half, std::sqrt(static_cast<float>(half)));
  });
  compare(kokkos, mebibytes, "integers", [](MockView& view, std::size_t index) {
    view.set(index, index % 3 == 0 ? ~std::uint64_t{0} : index);
  });
  compare(kokkos, mebibytes, "unwritten", [](MockView& /*view*/, std::size_t /*index*/) {});
}

}  // namespace
}  // namespace kp::test

int main() {
  using namespace kp::test;
  setenv("KOKKOS_TOOLS_LIBS", tool("view_check").c_str(), 1);
  MockKokkos kokkos;
  kokkos.initialize();
  std::puts("GB/s                    check  sum doubles  sum integers  check/best");
  for (const std::size_t mebibytes : {4U, 256U}) compare_all(kokkos, mebibytes);
  kokkos.finalize();
}
