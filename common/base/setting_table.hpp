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
constexpr Setting device_timing{
    "KOKKOS_TOOLS_DEVICE_TIMING", "", "on",
    "If off, leave CUPTI alone, for a program or tool that needs it itself"};
constexpr Setting cupti_library{"KOKKOS_TOOLS_CUPTI_LIBRARY", "",
                                "the one of the CUDA toolkit in use",
                                "The CUPTI library with which an NVIDIA GPU times its kernels"};
constexpr Setting output_dir{"KOKKOS_TOOLS_OUTPUT_DIR", "", "the working directory",
                             "The folder for all files, created if it is missing"};
constexpr Setting quiet{"KOKKOS_TOOLS_QUIET", "", "off", "Print no banners"};
constexpr Setting merge{
    "KOKKOS_TOOLS_MERGE", "", "on for hwm-mpi, and for space-time-stack in an MPI build",
    "Let the profile, space-time-stack and hwm-mpi give one report for a whole MPI job"};
constexpr Setting merge_seconds{"KOKKOS_TOOLS_MERGE_SECONDS", "", "60",
                                "How long a rank waits for the others, in each step of a merge"};
constexpr Setting passive{"KOKKOS_TOOLS_PASSIVE", "", "off",
                          "Start no thread, install no signal handler and leave CUPTI alone; a run "
                          "that dies is not saved"};
constexpr Setting catch_signals{"KOKKOS_TOOLS_CATCH_SIGNALS", "", "on",
                                "Save the run so far when a signal is about to end it"};

constexpr Setting snapshot_seconds{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "profile", "60",
                                   "When to write the first snapshot, or 0 for none; the interval "
                                   "then doubles up to half an hour"};

constexpr Setting timer_binary{"KOKKOS_TOOLS_TIMER_BINARY", "kernel-timer", "off",
                               "Write the .dat file, and print no table"};
constexpr Setting timer_json{"KOKKOS_TOOLS_TIMER_JSON", "kernel-timer", "off",
                             "Write a JSON file, and print no table"};
constexpr Setting timer_delimiter{"KOKKOSP_OUTPUT_DELIM", "kernel-timer", "a space",
                                  "Its first character separates the table's numbers"};

constexpr Setting stack_json{"KOKKOS_PROFILE_EXPORT_JSON", "space-time-stack", "unset",
                             "If set to anything, even 0, write noname.json and print no report"};

constexpr Setting filter_file{
    "KOKKOSP_KERNEL_FILTER", "kernel-filter", "none, and the tools after the filter are off",
    "A file of regular expressions, one a line; a kernel passes if one matches its whole label"};

constexpr Setting sampler_probability{"KOKKOS_TOOLS_SAMPLER_PROB", "kokkos-sampler",
                                      "10, unless launches are skipped",
                                      "The chance in percent that a launch is sampled"};
constexpr Setting sampler_skip{
    "KOKKOS_TOOLS_SAMPLER_SKIP", "kokkos-sampler", "unset",
    "Skip this many launches of a kernel before each sample, if no chance is set"};
constexpr Setting random_seed{"KOKKOS_TOOLS_RANDOM_SEED", "kokkos-sampler", "from the clock",
                              "A seed of 0 or more, with which runs sample the same launches"};
constexpr Setting sampler_verbose{"KOKKOS_TOOLS_SAMPLER_VERBOSE", "kokkos-sampler", "0",
                                  "1 prints the set-up and four lines a sample, 2 the fences too"};

constexpr Setting cuda_library{"KOKKOS_TOOLS_CUDA_LIBRARY", "nvtx-focused-connector",
                               "the application's runtime, else the driver",
                               "The CUDA library that starts and stops the profiler"};
constexpr Setting roctx_library{"KOKKOS_TOOLS_ROCTX_LIBRARY", "roctx-connector",
                                "rocprofiler-sdk-roctx, else roctx64", "The ROCTx library to open"};
constexpr Setting papi_library{"KOKKOS_TOOLS_PAPI_LIBRARY", "papi-connector",
                               "the application's, else the one found when building",
                               "The PAPI library to open"};

constexpr Setting perfetto_output_file{
    "KOKKOSP_PERFETTO_OUTPUT_FILE", "perfetto-connector", "kokkosp-perfetto.pftrace",
    "The trace's file. Ranks other than 0 put -<rank> before its extension"};

constexpr Setting tuner_cache{"KOKKOS_TOOLS_TUNER_CACHE", "autotuner", "on",
                              "Read and write the cache, kp-tuning.json"};
constexpr Setting tuner_cache_dir{"KOKKOS_TOOLS_TUNER_CACHE_DIR", "autotuner",
                                  "the output folder, but never the one that kp run makes",
                                  "The cache's folder, created if it is missing"};
constexpr Setting tuner_read_only{"KOKKOS_TOOLS_TUNER_READ_ONLY", "autotuner", "off",
                                  "Use the cache's choices, and neither search nor write"};
constexpr Setting tuner_trust_tiles{"KOKKOS_TOOLS_TUNER_TRUST_TILES", "autotuner", "off",
                                    "Answer when a Kokkos before 5.2.2 asks for tiles, which gives "
                                    "wrong results up to 5.0 at least"};

inline constexpr std::array all{
    global_fences,
    device_timing,
    cupti_library,
    output_dir,
    quiet,
    merge,
    merge_seconds,
    passive,
    catch_signals,
    snapshot_seconds,
    timer_binary,
    timer_json,
    timer_delimiter,
    stack_json,
    filter_file,
    sampler_probability,
    sampler_skip,
    random_seed,
    sampler_verbose,
    cuda_library,
    roctx_library,
    papi_library,
    perfetto_output_file,
    tuner_cache,
    tuner_cache_dir,
    tuner_read_only,
    tuner_trust_tiles,
};

}  // namespace setting
}  // namespace kp
