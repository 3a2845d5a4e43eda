// Space-time-stack's two outputs. Scripts parse them: the layouts are frozen. Both hide rows with
// under `threshold` percent of the run.
#pragma once

#include <string>
#include <vector>

#include "space-time-stack/time_trees.hpp"

namespace kp {

/// One visible row of a time tree. Rows come depth first, and siblings longest first.
struct TimeTreeRow {
  std::size_t depth = 0;
  bool last_sibling = false;  ///< Counting the hidden ones too.
  Kind kind = Kind::region;
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;  ///< The average rank's.
  double percent_of_run = 0;
  double percent_in_kokkos = 0;
  double percent_imbalance = 0;
  double percent_outside_children = 0;
  double kernels_per_second = 0;
};

/// Both hide a row, and all below it, whose slowest rank has under `threshold` percent of the
/// average run.
std::vector<TimeTreeRow> top_down_view(const TimeTrees& trees, double threshold);
std::vector<TimeTreeRow> bottom_up_view(const TimeTrees& trees, double threshold);

std::string to_stack_text(const TimeTrees& trees, double threshold);

std::string to_stack_json(const TimeTrees& trees, double threshold);

}  // namespace kp
