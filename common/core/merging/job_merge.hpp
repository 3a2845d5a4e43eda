// One report for a whole MPI job. Ranks communicate only at the start of `MPI_Finalize`, which
// comes before or after Kokkos's end, or never.
#pragma once

#include <functional>

#include "core/tool_chain.hpp"

namespace kp {

/// The run so far, as a tool is to see it.
using ProfileSoFar = std::function<Profile(const LoadedTool& tool)>;

/// Enrols those of the tools that are to merge, if the application's MPI allows it.
void enrol_for_merge(ToolChain& chain, const ProfileSoFar& profile_so_far);

/// At the end of Kokkos. True if the tool is not to report now, because the merge has covered this
/// rank or is yet to come. If it fails or never comes, the tool is given `profile` then.
bool leave_to_merge(const LoadedTool& tool, const Profile& profile);

/// Whether the merged report has all that is worth telling of `profile`.
bool is_covered_by_merge(const LoadedTool& tool, const Profile& profile);

/// For a signal that may end the process: the tools that wait for the merge save what they hold.
void save_held_profiles();

/// Whether some tool holds its last profile for a merge that is yet to come.
bool awaits_merge();

/// For a process that is ending: the tools that wait for the merge report on their own.
void give_up_merge();

}  // namespace kp
