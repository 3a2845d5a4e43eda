// Each function measures the tools of a `;` list once, in a process of its own. It returns nothing
// if the first tool takes no such events, and throws if the process fails.
#pragma once

#include <optional>
#include <string>

namespace kp::test {

using Figure = std::optional<double>;

/// A kernel's begin and end.
Figure kernel_ns(const std::string& list);
/// The same for each of two threads that launch at once.
Figure two_thread_kernel_ns(const std::string& list);
/// The same for two processes, which share only the hardware.
Figure two_process_kernel_ns(const std::string& list);

/// The instructions of a kernel's begin and end, counted by Valgrind.
Figure kernel_instructions(const std::string& list);
/// The program that Valgrind runs: goes `passes` times through the labels, in this process and with
/// the tools of `KOKKOS_TOOLS_LIBS`.
void launch_kernels(std::size_t passes);

/// One of the `GpuSteps`, between the bursts of a light run.
Figure gpu_step_ns(const std::string& list);
Figure gpu_step_instructions(const std::string& list);
/// As `launch_kernels`.
void take_gpu_steps(std::size_t count);

enum class Peak : bool { stays, grows };

/// The oldest of `live_views` is freed, and another is allocated at a new address.
Figure allocation_ns(const std::string& list, std::size_t live_views, Peak peak);
/// The process's peak, finalize included, for that many such pairs among 100 Views.
Figure peak_megabytes(const std::string& list, std::size_t pairs);

/// From opening the library to the end of finalize, with one launch and one View per label.
Figure short_run_ms(const std::string& list);

/// The version of the real Kokkos, or nothing if the build has none.
std::optional<std::string> real_kokkos();
/// An empty launch through it. With an empty list, no tool is loaded.
Figure real_launch_ns(const std::string& list);

}  // namespace kp::test
