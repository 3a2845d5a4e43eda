// The text that kp_hwm and kp_hwm_mpi share.
#pragma once

#include <cstdint>
#include <string>

#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {

inline void greet_as_hwm(const Startup& startup) {
  print_banner(greeting("High Water Mark Library Initialized", startup));
}

inline void print_high_water_mark(std::uint64_t kb, const std::string& further_lines = "") {
  print_banner("\nKokkosP: Finalization of profiling library.\n");
  print("KokkosP: High water mark memory consumption: " + std::to_string(kb) + " kB\n" +
        further_lines + '\n');
}

}  // namespace kp
