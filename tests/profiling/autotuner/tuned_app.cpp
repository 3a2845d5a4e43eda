// A real Kokkos application for the autotuner's tests. It fails if any launch gives a wrong result.
// Usage: kp_tuned_app header|teams|occupancy|variable|open-tiles. This is C++14, as Kokkos 3.4 is.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "kp/tuned.hpp"

namespace tuned_app {

constexpr int launches = 101;

using Counts = Kokkos::View<int*>;
template <unsigned rank, class... More>
using Range = Kokkos::MDRangePolicy<Kokkos::Rank<rank>, Kokkos::IndexType<int>, More...>;

struct Tag {};

void expect(const char* what, long found, long expected) {
  if (found == expected) return;
  std::printf("WRONG: %s gave %ld, not %ld\n", what, found, expected);
  std::fflush(stdout);
  std::_Exit(3);
}

/// Counts the visits to each point of a box, and in one more count those outside it.
struct Visit {
  Counts counts;
  int lower;
  int side;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(Tag /*tag*/, Indices... indices) const {
    const Kokkos::Array<int, sizeof...(Indices)> point{{static_cast<int>(indices) - lower...}};
    int place = 0;
    bool is_inside = true;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      is_inside = is_inside && point[axis] >= 0 && point[axis] < side;
      place = place * side + point[axis];
    }
    Kokkos::atomic_add(&counts(is_inside ? place + 1 : 0), 1);
  }
};

template <unsigned rank, class... More>
void visit_box(const char* label, int lower, int side) {
  typename Range<rank, Tag, More...>::point_type from{};
  auto to = from;
  std::size_t points = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    from[axis] = lower;
    to[axis] = lower + side;
    points *= static_cast<std::size_t>(side);
  }
  const Counts counts("counts", points + 1);
  for (int launch = 0; launch < launches; ++launch) {
    kp::tuned_for(label, Range<rank, Tag, More...>(from, to), Visit{counts, lower, side});
  }
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts);
  for (std::size_t place = 0; place <= points; ++place) {
    expect(label, on_host(place), place == 0 ? 0 : launches);
  }
}

struct Sum {
  KOKKOS_FUNCTION void operator()(int i, int j, long& sum) const { sum += i * 100 + j; }
};
constexpr long sum_of_100_by_100 = 9999L * 10000 / 2;

/// Too large a value for the biggest blocks of a GPU.
struct Histogram {
  using value_type = long[];  // NOLINT(modernize-avoid-c-arrays): Kokkos's convention
  unsigned value_count = 50;
  KOKKOS_FUNCTION void operator()(int i, int /*j*/, long* bins) const { ++bins[i / 2]; }
};

void reduce_in_each_form() {
  const Range<2> policy({0, 0}, {100, 100});
  const Kokkos::View<long*, Kokkos::HostSpace> bins("bins", 50);
  for (int launch = 0; launch < launches; ++launch) {
    long sum = 0;
    kp::tuned_reduce("scalar", policy, Sum{}, sum);
    expect("scalar", sum, sum_of_100_by_100);
    sum = 0;
    kp::tuned_reduce("reducer", policy, Sum{}, Kokkos::Sum<long>(sum));
    expect("reducer", sum, sum_of_100_by_100);
    kp::tuned_reduce("array", policy, Histogram{}, bins);
    Kokkos::fence();
    expect("array", bins(49), 200);
    kp::tuned_reduce("given", Range<2>({0, 0}, {100, 100}, {4, 8}), Sum{}, sum);
    expect("given", sum, sum_of_100_by_100);
  }
}

void use_header() {
  visit_box<2>("square", 3, 70);
  visit_box<2>("square", 0, 9);
  visit_box<2>("below zero", -37, 42);
  visit_box<2>("empty", 0, 0);
  visit_box<3, Kokkos::LaunchBounds<64>>("bounded cube", 0, 17);
  visit_box<6>("rank 6", 0, 4);
  reduce_in_each_form();
}

#ifdef KOKKOS_ENABLE_TUNING

struct CountInTeams {
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, long& sum) const {
    if (team.team_rank() == 0) sum += team.league_rank();
  }
};

struct CountInRange {
  KOKKOS_FUNCTION void operator()(int i, long& sum) const { sum += i; }
};

template <class Count, class Policy>
void sum_to_1000(const char* label, const Policy& policy) {
  for (int launch = 0; launch < launches; ++launch) {
    long sum = 0;
    Kokkos::parallel_reduce(label, policy, Count{}, sum);
    expect(label, sum, 999 * 1000 / 2);
  }
}

/// Tunes `block` for the least distance from 24, around a kernel that has contexts of its own.
void use_variable() {
  namespace tools = Kokkos::Tools::Experimental;
  tools::VariableInfo info{};
  info.type = tools::ValueType::kokkos_value_int64;
  info.category = tools::StatisticalCategory::kokkos_value_ordinal;
  info.valueQuantity = tools::CandidateValueType::kokkos_value_range;
  info.candidates = tools::make_candidate_range(int64_t{4}, int64_t{64}, int64_t{4}, false, false);
  const std::size_t block = tools::declare_output_type("block", info);
  info.valueQuantity = tools::CandidateValueType::kokkos_value_unbounded;
  const std::size_t distance = tools::declare_input_type("distance", info);
  for (int launch = 0; launch < launches; ++launch) {
    const std::size_t context = tools::get_new_context_id();
    tools::begin_context(context);
    tools::declare_optimization_goal(context, {distance, Kokkos_Tools_Minimize});
    tools::VariableValue answer = tools::make_variable_value(block, int64_t{8});
    tools::request_output_values(context, 1, &answer);
    long sum = 0;
    Kokkos::parallel_reduce("inside", 10, CountInRange{}, sum);
    tools::VariableValue score =
        tools::make_variable_value(distance, int64_t{std::abs(answer.value.int_value - 24)});
    tools::set_input_values(context, 1, &score);
    tools::end_context(context);
  }
}

void use_hooks(const std::string& mode) {
  if (mode == "teams")
    sum_to_1000<CountInTeams>("teams", Kokkos::TeamPolicy<>(1000, Kokkos::AUTO, Kokkos::AUTO));
#if KOKKOS_VERSION >= 40500
  if (mode == "occupancy") {
    namespace experimental = Kokkos::Experimental;
    sum_to_1000<CountInRange>("occupancy",
                              experimental::prefer(Kokkos::RangePolicy<>(0, 1000),
                                                   experimental::DesiredOccupancy{Kokkos::AUTO}));
  }
#endif
  if (mode == "variable") use_variable();
  if (mode == "open-tiles") {
    long sum = 0;
    Kokkos::parallel_reduce("open tiles", Range<2>({0, 0}, {100, 100}), Sum{}, sum);
    expect("open tiles", sum, sum_of_100_by_100);
  }
}

#else

void use_hooks(const std::string& /*mode*/) {}

#endif

}  // namespace tuned_app

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "header") tuned_app::use_header();
  tuned_app::use_hooks(mode);
  std::puts("All results are right.");
}
