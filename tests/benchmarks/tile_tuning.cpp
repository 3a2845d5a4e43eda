// Tiles chosen through kp/tuned.hpp, beside Kokkos's default and an exhaustive search over the same
// candidates. Fails if a result differs from the untuned one.
// Usage: KOKKOS_TOOLS_TUNER_CACHE=off kp_tile_tuning, with libkp_autotuner in the tool list.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "autotuner/tile_limits.hpp"
#include "kp/tuned.hpp"

namespace kp::benchmark {

using Tile = detail::TileRequest::Indices;
using Grid2 = Kokkos::View<double**>;
using Grid3 = Kokkos::View<double***>;
template <unsigned rank>
using Range = Kokkos::MDRangePolicy<Kokkos::Rank<rank>>;

constexpr int launches_to_settle = 100;
constexpr int searches = 5;  // A search is a matter of chance, so the worst of several is shown.

struct Transposition {
  Grid2 in, out;
  KOKKOS_FUNCTION void operator()(int i, int j) const { out(i, j) = in(j, i); }
};

struct Stencil2 {
  Grid2 in, out;
  KOKKOS_FUNCTION void operator()(int i, int j) const {
    out(i, j) = in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1) - 4 * in(i, j);
  }
};

struct Stencil3 {
  Grid3 in, out;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) +
                   in(i, j, k - 1) + in(i, j, k + 1) - 6 * in(i, j, k);
  }
};

struct SumOfSquares {
  Grid2 in;
  KOKKOS_FUNCTION void operator()(int i, int j, double& sum) const { sum += in(i, j) * in(i, j); }
};

struct Fill {
  double* values;
  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    values[i] = static_cast<double>(i * 2654435761U % 1000003) / 7;
  }
};

struct CountDifferences {
  const double* left;
  const double* right;
  KOKKOS_FUNCTION void operator()(std::size_t i, long& count) const {
    if (left[i] != right[i]) ++count;
  }
};

template <class Grid, class... Extents>
Grid filled(Extents... extents) {
  Grid grid("grid", extents...);
  Kokkos::parallel_for("fill", grid.span(), Fill{grid.data()});
  return grid;
}

/// One kernel, in each way of launching it.
struct Case {
  std::string name;
  detail::TileRequest request;
  std::function<void()> untuned;
  std::function<void(const Tile&)> tiled;
  std::function<void(const std::string& label)> tuned;
  /// Whether the last launch gave the untuned result. Clears that, for the next.
  std::function<bool()> is_right;
};

template <class Policy, class Kernel>
Case for_case(const std::string& name, const Policy& policy, const Kernel& kernel,
              const Kernel& untuned) {
  Kokkos::parallel_for(name, policy, untuned);
  return {name,
          detail::make_request(name, policy, 0),
          [=] { Kokkos::parallel_for(name, policy, kernel); },
          [=](const Tile& tile) {
            Kokkos::parallel_for(name, detail::with_tile(policy, tile), kernel);
          },
          [=](const std::string& label) { tuned_for(label, policy, kernel); },
          [out = kernel.out, expected = untuned.out] {
            long differences = 0;
            Kokkos::parallel_reduce("compare", out.span(),
                                    CountDifferences{out.data(), expected.data()}, differences);
            Kokkos::deep_copy(out, 0.0);
            return differences == 0;
          }};
}

template <class Kernel>
Case square_case(const std::string& name, unsigned side, unsigned margin) {
  const auto in = filled<Grid2>(side, side);
  return for_case(name + ' ' + std::to_string(side) + "^2",
                  Range<2>({margin, margin}, {side - margin, side - margin}),
                  Kernel{in, Grid2("out", side, side)}, Kernel{in, Grid2("expected", side, side)});
}

Case cube_case(unsigned side) {
  const auto in = filled<Grid3>(side, side, side);
  return for_case("7-point stencil " + std::to_string(side) + "^3",
                  Range<3>({1U, 1U, 1U}, {side - 1, side - 1, side - 1}),
                  Stencil3{in, Grid3("out", side, side, side)},
                  Stencil3{in, Grid3("expected", side, side, side)});
}

Case sum_case(unsigned side, double& sum) {
  const std::string name = "sum of squares " + std::to_string(side) + "^2";
  const Range<2> policy({0U, 0U}, {side, side});
  const SumOfSquares kernel{filled<Grid2>(side, side)};
  Kokkos::parallel_reduce(name, policy, kernel, sum);
  return {
      name,
      detail::make_request(name, policy, sizeof sum),
      [=, &sum] { Kokkos::parallel_reduce(name, policy, kernel, sum); },
      [=, &sum](const Tile& tile) {
        Kokkos::parallel_reduce(name, detail::with_tile(policy, tile), kernel, sum);
      },
      [=, &sum](const std::string& label) { tuned_reduce(label, policy, kernel, sum); },
      [&sum, expected = sum] { return std::abs(std::exchange(sum, 0) / expected - 1) < 1e-10; }};
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The time of one launch, from `depth` bytes further down the stack. All threads read a kernel's
/// copy on the stack, and where that falls among cache lines can change a launch by 0.3 us.
[[gnu::noinline]] double time_at_depth(const std::function<void()>& launch, std::size_t depth) {
  *static_cast<volatile char*>(__builtin_alloca(depth + 1)) = 0;
  launch();  // Leaves the caches as this tile likes them.
  Kokkos::fence();
  const Kokkos::Timer timer;
  launch();
  Kokkos::fence();
  return timer.seconds();
}

/// The typical time of each, in seconds. They take turns, and each time is taken relative to its
/// round's geometric mean, so that a slow spell of the machine hits all alike.
std::vector<double> race(const std::vector<std::function<void()>>& launches, std::size_t rounds) {
  std::vector<std::vector<double>> ratios(launches.size());
  std::vector<double> paces;
  std::vector<double> times(launches.size());
  std::vector<std::size_t> order(launches.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t index : order)
      times[index] = time_at_depth(launches[index], random() % 4096);
    double log_sum = 0;
    for (const double time : times) log_sum += std::log(time);
    paces.push_back(std::exp(log_sum / static_cast<double>(times.size())));
    for (const std::size_t index : order) ratios[index].push_back(times[index] / paces.back());
  }
  for (const std::size_t index : order) times[index] = median(ratios[index]) * median(paces);
  return times;
}

std::vector<Tile> candidates(const Case& kernel) {
  const std::optional<tuning::TileLimits> limits = tuning::TileLimits::of(kernel.request);
  if (!limits) return {kernel.request.tile};
  std::vector<Tile> tiles;
  for (const tuning::Point& point : tuning::all_points(limits->space())) {
    Tile& tile = tiles.emplace_back();
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      tile[axis] = limits->sizes(axis)[point[axis]];
    }
  }
  return tiles;
}

std::vector<std::function<void()>> launches_with(const Case& kernel,
                                                 const std::vector<Tile>& tiles) {
  std::vector<std::function<void()>> launches(tiles.size());
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    launches[index] = [&kernel, tile = tiles[index]] { kernel.tiled(tile); };
  }
  return launches;
}

std::vector<Tile> fastest(const Case& kernel, std::vector<Tile> tiles, std::size_t count,
                          std::size_t rounds) {
  const std::vector<double> times = race(launches_with(kernel, tiles), rounds);
  std::map<Tile, double> time_of;
  for (std::size_t index = 0; index < tiles.size(); ++index) time_of[tiles[index]] = times[index];
  std::sort(tiles.begin(), tiles.end(),
            [&](const Tile& left, const Tile& right) { return time_of[left] < time_of[right]; });
  tiles.resize(std::min(count, tiles.size()));
  return tiles;
}

bool results_are_right(const Case& kernel, const std::vector<Tile>& tiles) {
  bool all_right = true;
  for (const Tile& tile : tiles) {
    kernel.tiled(tile);
    all_right = kernel.is_right() && all_right;
  }
  for (int launch = 0; launch <= launches_to_settle; ++launch) {
    kernel.tuned(kernel.name + ", checked");
    all_right = kernel.is_right() && all_right;
  }
  return all_right;
}

bool measure(const Case& kernel) {
  const std::vector<Tile> tiles = candidates(kernel);
  const bool is_right = results_are_right(kernel, tiles);
  // Each round keeps the fastest, and times them more often. The last is shared with the others.
  const std::vector<Tile> finalists =
      fastest(kernel, fastest(kernel, fastest(kernel, tiles, 40, 1), 10, 3), 3, 9);
  std::vector<std::function<void()>> launches = launches_with(kernel, finalists);
  for (int search = 1; search <= searches; ++search) {
    launches.emplace_back(
        [&, label = kernel.name + ", search " + std::to_string(search)] { kernel.tuned(label); });
    for (int launch = 0; launch < launches_to_settle; ++launch) launches.back()();
  }
  // The default runs as often again, to show how far the worst of five is off by noise alone.
  launches.insert(launches.end(), searches + 1, kernel.untuned);
  const double rounds = std::clamp(0.3 / race({kernel.untuned}, 3).front(), 61.0, 2001.0);
  std::vector<double> times = race(launches, static_cast<std::size_t>(rounds));

  const auto tuned = times.begin() + static_cast<std::ptrdiff_t>(finalists.size());
  std::sort(tuned, tuned + searches);
  const double worst = tuned[searches - 1];
  const double worst_default = *std::max_element(tuned + searches, times.end() - 1);
  const auto best = std::min_element(times.begin(), tuned);
  const Tile& tile = finalists[static_cast<std::size_t>(best - times.begin())];
  std::string shape = std::to_string(tile[0]);
  for (std::size_t axis = 1; axis < tile.size() && tile[axis] > 0; ++axis) {
    shape += 'x' + std::to_string(tile[axis]);
  }
  std::printf("| %s | %zu | %.1f | %.1f (%s) | %.1f | %.1f | %.3f | %.3f | %.3f | %s |\n",
              kernel.name.c_str(), tiles.size(), times.back() * 1e6, *best * 1e6, shape.c_str(),
              tuned[searches / 2] * 1e6, worst * 1e6, worst / *best, worst / times.back(),
              worst_default / times.back(), is_right ? "equal" : "WRONG");
  std::fflush(stdout);
  return is_right;
}

bool measure_all() {
  using Space = Kokkos::DefaultExecutionSpace;
  constexpr bool on_host = std::is_same_v<Space::memory_space, Kokkos::HostSpace>;
  const unsigned side = on_host ? 2048 : 8192;
  std::printf(
      "%s, concurrency %d. Times are in microseconds; tuned ones are of %d searches.\n\n"
      "| Kernel | Candidates | Default | Exhaustive | Tuned, median | Tuned, worst "
      "| Worst / exhaustive | Worst / default | Noise | Results "
      "|\n|---|---|---|---|---|---|---|---|---|---|\n",
      Space::name(), Space().concurrency(), searches);
  double sum = 0;
  bool all_right = measure(square_case<Transposition>("transposition", side, 0));
  all_right = measure(cube_case(on_host ? 160 : 384)) && all_right;
  all_right = measure(square_case<Stencil2>("5-point stencil", side, 1)) && all_right;
  all_right = measure(sum_case(side, sum)) && all_right;
  return measure(square_case<Stencil2>("5-point stencil", 128, 1)) && all_right;
}

}  // namespace kp::benchmark

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (kp::detail::find_tuner() == nullptr) {
    std::fputs("Put libkp_autotuner in the tool list.\n", stderr);
    return 2;
  }
  return kp::benchmark::measure_all() ? 0 : 1;
}
