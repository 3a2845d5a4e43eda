// What a report says beyond Kokkos's own rows: the budgets of the host and of the GPU, and the
// functions that the host code ran.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/sites.hpp"
#include "model/job_profile.hpp"

namespace kp {

/// What the host was doing for some of the time in which the GPUs were idle.
struct IdleRow {
  BudgetRow activity = BudgetRow::host;
  std::string name;    ///< Of the kernel, copy, fence, MPI call or function. Empty if unknown.
  std::string region;  ///< The innermost, or empty.
  double seconds = 0;
};

/// Sums over the ranks.
struct GpuBudget {
  double kernel_seconds = 0;  ///< While any kernel ran.
  double copy_seconds = 0;    ///< While only copies and memsets did.
  double idle_seconds = 0;
  std::vector<IdleRow> idle_by;  ///< Longest first.
};

/// Samples estimate the time in host code, which is known exactly. This scales the functions to
/// `host_seconds` if they exceed it or if chance explains the gap, and else adds a row for the gap.
/// `rows` are the job's sampled functions, which get their names here. Longest first.
std::vector<JobRow> host_function_rows(const std::vector<JobRow>& rows, double host_seconds,
                                       const Accounting& accounting, const SiteNames& names);

/// Such as `In MPI`. On the host, a kernel that the GPU times is only its launch.
const char* budget_title(BudgetRow row, bool is_device_timed);

/// So that no node's functions and blocked time exceed its own time.
void fit_leaves_into_parents(CallTree& tree);

/// `tree` has its report's names. Nothing if the profile does not say enough.
std::optional<GpuBudget> gpu_budget_of(const CallTree& tree, const DeviceUse& devices);

/// Whether much of the time of the GPU kernels is time in which several ran at once.
bool do_kernels_overlap(const Measurements& profile);

/// The budget in each slice of the run, as sums over the ranks.
ByBudgetRow<std::vector<double>> budget_by_slice(const CallTree& tree, std::size_t slices);

}  // namespace kp
