// Every setting. This table feeds `--kokkos-tools-help`, and a test holds docs/settings.md to it.
#pragma once

#include <array>
#include <string_view>

namespace kp {

struct Setting {
  const char* variable;
  std::string_view tool;  ///< Empty if it is for all tools.
  std::string_view default_text;
  std::string_view meaning;
};

namespace setting {

constexpr Setting global_fences{
    "KOKKOS_TOOLS_GLOBALFENCES", "", "only on a GPU, for tools that need them",
    "Fence around kernels, regions and timed copies always (on) or never (off)"};
constexpr Setting output_dir{"KOKKOS_TOOLS_OUTPUT_DIR", "", "the working directory",
                             "The folder for all files, created if it is missing"};
constexpr Setting quiet{"KOKKOS_TOOLS_QUIET", "", "off", "Print no banners"};

constexpr Setting timer_binary{"KOKKOS_TOOLS_TIMER_BINARY", "kernel-timer", "off",
                               "Write the .dat file, and print no table"};
constexpr Setting timer_json{"KOKKOS_TOOLS_TIMER_JSON", "kernel-timer", "off",
                             "Write a JSON file, and print no table"};
constexpr Setting timer_delimiter{"KOKKOSP_OUTPUT_DELIM", "kernel-timer", "a space",
                                  "Its first character separates the table's numbers"};

constexpr Setting stack_json{"KOKKOS_PROFILE_EXPORT_JSON", "space-time-stack", "unset",
                             "If set to anything, even 0, write noname.json and print no report"};

inline constexpr std::array all{global_fences, output_dir,      quiet,     timer_binary,
                                timer_json,    timer_delimiter, stack_json};

}  // namespace setting
}  // namespace kp
