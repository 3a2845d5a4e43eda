#include "record/repairs.hpp"

#include <algorithm>

#include "record/limits.hpp"

namespace kp {
namespace {

/// An id for scripts, and words for people.
std::pair<std::string, std::string> describe(Repair repair) {
  switch (repair) {
    case Repair::open_region:
      return {"open-region", "regions still open at the end were closed there"};
    case Repair::surplus_pop:
      return {"surplus-pop", "popRegion calls with no region open on their thread were ignored"};
    case Repair::unfinished_operation:
      return {"unfinished-operation",
              "kernels, copies or fences that never ended were timed up to the next event"};
    case Repair::unknown_end:
      return {"unknown-end", "ends of kernels, copies or fences that were not open were ignored"};
    case Repair::unbalanced_section:
      return {"unbalanced-section", "sections were started, stopped or destroyed out of turn"};
    case Repair::unknown_free:
      return {"unknown-free", "frees with no known allocation were left out of the memory totals"};
    case Repair::address_reused:
      return {"address-reused",
              "allocations were never freed, but their address was allocated again"};
    case Repair::skipped_fence:
      return {"skipped-fence",
              "fences were skipped because a host kernel was open, which can hang a fence; "
              "GPU times there are launch times"};
    case Repair::no_fence_function:
      return {"no-fence-function",
              "fences were skipped because Kokkos provided no fence function; "
              "GPU times are launch times"};
    case Repair::dropped_gpu_record:
      return {"dropped-gpu-record",
              "GPU records were dropped or had no times, so GPU times are too low"};
    case Repair::no_gpu_record:
      return {"no-gpu-record",
              "kernel calls count with no time, since their GPU work was not recorded: it failed, "
              "was captured into a graph, or had not ended"};
    case Repair::unknown_launch:
      return {"unknown-launch",
              "GPU records whose launch was not known are listed at the top, under their own name"};
    case Repair::failed_source:
      return {"failed-source", "measurements failed, so their metrics are too low"};
    case Repair::too_deep:
      return {"too-deep", "regions over " + std::to_string(limits::region_depth) +
                              " deep were folded into one row; a popRegion may be missing"};
    case Repair::too_many_labels:
      return {"too-many-labels",
              "labels past the limit of " + std::to_string(limits::labels) + " labels or " +
                  std::to_string(limits::all_label_bytes >> 20U) + " MiB were folded into one row"};
    case Repair::too_many_paths:
      return {"too-many-paths", "call paths past the limit of " +
                                    std::to_string(limits::call_paths) +
                                    " were folded into marked rows"};
    case Repair::label_too_long:
      return {"label-too-long",
              "labels over " + std::to_string(limits::label_bytes >> 10U) + " KiB were cut"};
  }
  return {};
}

}  // namespace

void Repairs::note(Repair repair, std::string_view subject, std::uint64_t times) {
  constexpr std::size_t subjects_named = 5;
  constexpr std::size_t subject_bytes = 200;
  subject = subject.substr(0, subject_bytes);

  const std::lock_guard lock(mutex_);
  Tally& tally = tallies_.at(static_cast<std::size_t>(repair));
  tally.count += times;
  auto& named = tally.first_subjects;
  if (subject.empty() || std::find(named.begin(), named.end(), subject) != named.end()) return;
  if (named.size() < subjects_named) {
    named.emplace_back(subject);
  } else {
    tally.has_more_subjects = true;
  }
}

std::vector<RepairNote> Repairs::notes() const {
  const std::lock_guard lock(mutex_);
  std::vector<RepairNote> notes;
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const Tally& tally = tallies_.at(index);
    if (tally.count == 0) continue;
    auto [id, message] = describe(static_cast<Repair>(index));
    message += " (" + std::to_string(tally.count) + " in all)";
    // A pop has no name, so its subject is the region that the pop before it ended.
    const bool is_of_pops = static_cast<Repair>(index) == Repair::surplus_pop;
    const char* separator = is_of_pops ? "; the last region to end was \"" : ": \"";
    for (const std::string& subject : tally.first_subjects) {
      message.append(separator).append(subject) += '"';
      separator = ", \"";
    }
    if (tally.has_more_subjects) message += " and others";
    notes.push_back({id, tally.count, message});
  }
  return notes;
}

}  // namespace kp
