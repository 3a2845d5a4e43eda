#pragma once

#include <string>

namespace kp::cli {

/// Our place in the job, if a launcher such as mpirun started us.
struct Launch {
  int rank = 0;
  int ranks = 1;    ///< 0 if the launcher does not say.
  std::string job;  ///< The same on all its ranks, and usable as a file name.

  bool is_alone() const { return ranks == 1; }

  static Launch of_this_process();
};

}  // namespace kp::cli
