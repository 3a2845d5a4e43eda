// Usage: kp_example [TOOL] [--reuse] [--leak] [--unstable] [--kokkos-...]
// With a tool's name, such as kernel-timer, it uses that tool from libkokkostools.
// heat::Options says what the switches do.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "heat.hpp"

#ifdef HAS_LINKED_TOOLS
#include <kp_all.hpp>
#endif

namespace {

/// Before 3.7, Kokkos reads its tools only from the older variable.
void honour_tools_variable() {
  const char* tools = std::getenv("KOKKOS_TOOLS_LIBS");
  if (KOKKOS_VERSION < 30700 && tools != nullptr) setenv("KOKKOS_PROFILE_LIBRARY", tools, 0);
}

heat::Options read_options(int argc, char** argv) {
  heat::Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (argument == "--reuse") options.reuse = true;
    if (argument == "--leak") options.leak = true;
    if (argument == "--unstable") options.unstable = true;
  }
  return options;
}

#ifdef HAS_LINKED_TOOLS
void use_linked_tool(const char* name) {
  Kokkos::Tools::Experimental::set_callbacks(KokkosTools::get_event_set(name, ""));
}
#else
void use_linked_tool(const char* /*name*/) {
  throw std::runtime_error("This example was built without libkokkostools");
}
#endif

}  // namespace

int main(int argc, char** argv) {
  honour_tools_variable();
  try {
    if (argc > 1 && *argv[1] != '-') use_linked_tool(argv[1]);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }

  Kokkos::initialize(argc, argv);
  constexpr int points_per_side = 1024;
  constexpr int steps = 100;
  const heat::Result result = heat::cool_plate(points_per_side, steps, read_options(argc, argv));

  const bool is_right = result.error_norm < 1e-9 && result.balance_error < 1e-9;
  std::printf("After %d steps the plate holds %.1f of heat, at most %.6f at a point.\n", steps,
              result.total_heat, result.hottest);
  std::printf("That is %s: the error is %.1e.\n", is_right ? "right" : "WRONG", result.error_norm);
  Kokkos::finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
