#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "model/profile.hpp"

namespace kp {

/// Each way in which the input was imperfect or over a limit, or a fence could not be had.
enum class Repair : std::uint8_t {
  open_region,
  surplus_pop,
  unfinished_operation,
  unknown_end,
  unbalanced_section,
  unknown_free,
  address_reused,
  skipped_fence,
  no_fence_function,
  dropped_gpu_record,
  no_gpu_record,
  unknown_launch,
  failed_source,
  too_deep,
  too_many_labels,
  too_many_paths,
  label_too_long,
};

/// Counts repairs from any thread, so that each kind can cost a single warning at the end.
class Repairs {
 public:
  /// `subject` names what was repaired, if anything does.
  [[gnu::noinline]] void note(Repair repair, std::string_view subject = {},
                              std::uint64_t times = 1);

  /// One for each kind that was noted.
  std::vector<RepairNote> notes() const;

 private:
  struct Tally {
    std::uint64_t count = 0;
    std::vector<std::string> first_subjects;
    bool has_more_subjects = false;
  };

  mutable ReentrantMutex mutex_;
  std::array<Tally, static_cast<std::size_t>(Repair::label_too_long) + 1> tallies_;
};

}  // namespace kp
