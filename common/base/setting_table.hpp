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

/// Each row has the name of a constant in `kp::setting`, and then the members of `Setting`.
#define KP_SETTINGS(ROW)                                                                           \
  ROW(global_fences, "KOKKOS_TOOLS_GLOBALFENCES", "", "only on a GPU, for tools that need them",   \
      "Fence around kernels, regions and timed copies always (on) or never (off)")                 \
  ROW(device_timing, "KOKKOS_TOOLS_DEVICE_TIMING", "", "on",                                       \
      "If off, leave CUPTI alone, for a program or tool that needs it itself")                     \
  ROW(cupti_library, "KOKKOS_TOOLS_CUPTI_LIBRARY", "", "the one of the CUDA toolkit in use",       \
      "The CUPTI library with which an NVIDIA GPU times its kernels")                              \
  ROW(output_dir, "KOKKOS_TOOLS_OUTPUT_DIR", "", "the working directory",                          \
      "The folder for all files, created if it is missing")                                        \
  ROW(quiet, "KOKKOS_TOOLS_QUIET", "", "off", "Print no banners")                                  \
  ROW(merge, "KOKKOS_TOOLS_MERGE", "", "on for hwm-mpi, and for space-time-stack in an MPI build", \
      "Let the profile, space-time-stack and hwm-mpi give one report for a whole MPI job")         \
  ROW(merge_seconds, "KOKKOS_TOOLS_MERGE_SECONDS", "", "60",                                       \
      "How long a rank waits for the others, in each step of a merge")                             \
  ROW(passive, "KOKKOS_TOOLS_PASSIVE", "", "off",                                                  \
      "Start no thread, install no signal handler, take no sample or backtrace, and leave MPI "    \
      "and CUPTI alone; a run that dies is not "                                                   \
      "saved")                                                                                     \
  ROW(catch_signals, "KOKKOS_TOOLS_CATCH_SIGNALS", "", "on",                                       \
      "Save the run so far when a signal is about to end it")                                      \
  ROW(snapshot_seconds, "KOKKOS_TOOLS_SNAPSHOT_SECONDS", "profile", "60",                          \
      "When to write the first snapshot, or 0 for none; the interval then doubles up to half an "  \
      "hour")                                                                                      \
  ROW(mpi_calls, "KOKKOS_TOOLS_MPI_CALLS", "profile", "on", "Time the program's MPI calls")        \
  ROW(host_samples, "KOKKOS_TOOLS_HOST_SAMPLES", "profile", "on",                                  \
      "Sample which functions the host code spends its time in")                                   \
  ROW(sample_by_signal, "KOKKOS_TOOLS_SAMPLE_BY_SIGNAL", "profile", "off",                         \
      "Sample with SIGPROF in place of perf_event_open; this can interrupt system calls")          \
  ROW(source_lines, "KOKKOS_TOOLS_SOURCE_LINES", "profile", "on",                                  \
      "Take backtraces, to find the source lines of kernels, fences, copies and allocations")      \
  ROW(thread_times, "KOKKOS_TOOLS_THREAD_TIMES", "profile", "on",                                  \
      "Time each thread's share of OpenMP kernels")                                                \
  ROW(stall_seconds, "KOKKOS_TOOLS_STALL_SECONDS", "profile", "0, for never",                      \
      "After this long without progress, write a snapshot and say where each thread stands")       \
  ROW(gpu_counters, "KOKKOS_TOOLS_COUNTERS", "profile", "off",                                     \
      "Sample an NVIDIA GPU's counters, to tell how close each kernel is to the GPU's limits")     \
  ROW(gpu_light, "KOKKOS_TOOLS_LIGHT", "profile", "off",                                           \
      "Time an NVIDIA GPU only in short bursts, so that GPU times are estimates that cost little") \
  ROW(light_gap_seconds, "KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "profile", "5",                         \
      "The mean time between the first bursts of a light run; later gaps are three times that, "   \
      "or 30% of the run so far")                                                                  \
  ROW(energy, "KOKKOS_TOOLS_ENERGY", "profile", "on",                                              \
      "Read the energy counters of the node and its GPUs")                                         \
  ROW(nvml_library, "KOKKOS_TOOLS_NVML_LIBRARY", "profile", "libnvidia-ml.so.1",                   \
      "The NVML library from which the energy of NVIDIA GPUs is read")                             \
  ROW(sysfs, "KOKKOS_TOOLS_SYSFS", "profile", "/sys",                                              \
      "Where the node's energy counters are looked for, for a container that mounts them "         \
      "elsewhere")                                                                                 \
  ROW(tags, "KOKKOS_TOOLS_TAGS", "profile", "none",                                                \
      "KEY=VALUE pairs, separated by semicolons, that the profile keeps for kp scale")             \
  ROW(timer_binary, "KOKKOS_TOOLS_TIMER_BINARY", "kernel-timer", "off",                            \
      "Write the .dat file, and print no table")                                                   \
  ROW(timer_json, "KOKKOS_TOOLS_TIMER_JSON", "kernel-timer", "off",                                \
      "Write a JSON file, and print no table")                                                     \
  ROW(timer_delimiter, "KOKKOSP_OUTPUT_DELIM", "kernel-timer", "a space",                          \
      "Its first character separates the table's numbers")                                         \
  ROW(stack_json, "KOKKOS_PROFILE_EXPORT_JSON", "space-time-stack", "unset",                       \
      "If set to anything, even 0, write noname.json and print no report")                         \
  ROW(filter_file, "KOKKOSP_KERNEL_FILTER", "kernel-filter",                                       \
      "none, and the tools after the filter are off",                                              \
      "A file of regular expressions, one a line; a kernel passes if one matches its whole label") \
  ROW(sampler_probability, "KOKKOS_TOOLS_SAMPLER_PROB", "kokkos-sampler",                          \
      "10, unless launches are skipped", "The chance in percent that a launch is sampled")         \
  ROW(sampler_skip, "KOKKOS_TOOLS_SAMPLER_SKIP", "kokkos-sampler", "unset",                        \
      "Skip this many launches of a kernel before each sample, if no chance is set")               \
  ROW(random_seed, "KOKKOS_TOOLS_RANDOM_SEED", "kokkos-sampler", "from the clock",                 \
      "A seed of 0 or more, with which runs sample the same launches")                             \
  ROW(sampler_verbose, "KOKKOS_TOOLS_SAMPLER_VERBOSE", "kokkos-sampler", "0",                      \
      "1 prints the set-up and four lines a sample, 2 the fences too")                             \
  ROW(check_views, "KOKKOS_TOOLS_CHECK_VIEWS", "view-check", "all",                                \
      "A regular expression; only Views whose whole label matches are checked and poisoned")       \
  ROW(check_excuse, "KOKKOS_TOOLS_CHECK_EXCUSE", "view-check", "none",                             \
      "A regular expression for the Views to leave alone, such as those that hold infinities on "  \
      "purpose")                                                                                   \
  ROW(check_kernels, "KOKKOS_TOOLS_CHECK_KERNELS", "view-check", "all",                            \
      "A regular expression; only kernels whose whole name matches are checked. A copy is named "  \
      "deep_copy")                                                                                 \
  ROW(check_start, "KOKKOS_TOOLS_CHECK_START", "view-check", "1",                                  \
      "The launch at which checks start, counting kernels and copies from 1")                      \
  ROW(check_every, "KOKKOS_TOOLS_CHECK_EVERY", "view-check", "1",                                  \
      "Check only after every Nth launch")                                                         \
  ROW(check_poison, "KOKKOS_TOOLS_CHECK_POISON", "view-check", "on",                               \
      "Fill new and freed Views with a NaN that shows where they are used")                        \
  ROW(check_signal, "KOKKOS_TOOLS_CHECK_SIGNAL", "view-check", "none",                             \
      "A signal to raise at the first finding, such as TRAP for a debugger or ABRT for CI")        \
  ROW(check_cuda_driver, "KOKKOS_TOOLS_CHECK_CUDA_DRIVER", "view-check", "libcuda.so.1",           \
      "The CUDA driver library through which GPU memory is read")                                  \
  ROW(cuda_library, "KOKKOS_TOOLS_CUDA_LIBRARY", "nvtx-focused-connector",                         \
      "the application's runtime, else the driver",                                                \
      "The CUDA library that starts and stops the profiler")                                       \
  ROW(roctx_library, "KOKKOS_TOOLS_ROCTX_LIBRARY", "roctx-connector",                              \
      "rocprofiler-sdk-roctx, else roctx64", "The ROCTx library to open")                          \
  ROW(papi_library, "KOKKOS_TOOLS_PAPI_LIBRARY", "papi-connector",                                 \
      "the application's, else the one found when building", "The PAPI library to open")           \
  ROW(perfetto_output_file, "KOKKOSP_PERFETTO_OUTPUT_FILE", "perfetto-connector",                  \
      "kokkosp-perfetto.pftrace",                                                                  \
      "The trace's file. Ranks other than 0 put -<rank> before its extension")                     \
  ROW(tuner_cache, "KOKKOS_TOOLS_TUNER_CACHE", "autotuner", "on",                                  \
      "Read and write the cache, kp-tuning.json")                                                  \
  ROW(tuner_cache_dir, "KOKKOS_TOOLS_TUNER_CACHE_DIR", "autotuner",                                \
      "the output folder, but never the one that kp run makes",                                    \
      "The cache's folder, created if it is missing")                                              \
  ROW(tuner_read_only, "KOKKOS_TOOLS_TUNER_READ_ONLY", "autotuner", "off",                         \
      "Use the cache's choices, and neither search nor write")                                     \
  ROW(tuner_trust_tiles, "KOKKOS_TOOLS_TUNER_TRUST_TILES", "autotuner", "off",                     \
      "Answer when a Kokkos before 5.2.2 asks for tiles, which gives wrong results up to 5.0 at "  \
      "least")

namespace setting {

#define KP_DEFINE_SETTING(name, ...) constexpr Setting name{__VA_ARGS__};
KP_SETTINGS(KP_DEFINE_SETTING)

#define KP_LIST_SETTING(name, ...) name,
inline constexpr std::array all{KP_SETTINGS(KP_LIST_SETTING)};

}  // namespace setting
}  // namespace kp
