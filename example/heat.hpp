#pragma once

namespace heat {

struct Options {
  bool reuse = false;     ///< Mends the solver's mistake: it allocates a View in every step.
  bool leak = false;      ///< Saves checkpoints that are never freed.
  bool unstable = false;  ///< Takes time steps so long that the temperatures overflow.
};

struct Result {
  double total_heat = 0;
  double hottest = 0;
  double error_norm = 0;     ///< Over all points, against the exact solution.
  double balance_error = 0;  ///< Between two ways of adding up the heat, relative to it.
};

/// Lets a warm square plate with cold edges cool for some steps. Kokkos must be initialized.
Result cool_plate(int points_per_side, int steps, const Options& options);

}  // namespace heat
