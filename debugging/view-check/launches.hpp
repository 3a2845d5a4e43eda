#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kp/events.hpp"
#include "tool-support/per_label.hpp"
#include "view-check/options.hpp"

namespace kp::view_check {

struct Region {
  std::uint64_t span_id = 0;
  std::string label;
  std::shared_ptr<const Region> outer;
};

/// A kernel or a deep copy.
struct Launch {
  std::uint64_t span_id = 0;
  std::uint32_t thread = 0;
  std::uint64_t number = 0;  ///< Counts all launches of the process, from 1.
  std::uint64_t call = 0;    ///< Counts those of its label, from 1. It is 0 if that is not known.
  bool is_checked = false;
  bool is_copy = false;
  std::string label;
  std::string source;                    ///< Of a copy.
  std::shared_ptr<const Region> region;  ///< The innermost.
  std::string stack;                     ///< Empty unless the Views were checked at its begin.

  /// Such as `kernel "flux" (call 3, launch 17)`.
  std::string text() const;
};

using SharedLaunch = std::shared_ptr<const Launch>;

/// What has run since the Views were last checked, and so may have written what a check finds.
struct Interval {
  enum class Holds : std::uint8_t { one_launch, code_between_launches, several_launches };

  Holds holds = Holds::code_between_launches;
  /// Null where the run began, and null unless the check is at a launch's begin or end.
  SharedLaunch previous;
  SharedLaunch current;
  /// Another launch that has not ended: it runs on another thread or around this, or has thrown.
  SharedLaunch unfinished;
  std::uint64_t last_checked = 0;  ///< The last launch that had begun at the previous check.
  std::uint64_t last_begun = 0;
};

/// Follows the launches and regions of all threads, and decides which launches are checked. One
/// thread at a time may use it.
class Launches {
 public:
  explicit Launches(const Options& options) : options_(options) {}

  void push_region(const Span& region);
  void pop_region(const Span& region);

  /// Null for a kernel that Kokkos runs as a step of a copy or of another kernel.
  std::shared_ptr<Launch> begin(const Span& span);
  /// The launch that `begin` returned, if any.
  SharedLaunch find(const Span& span) const;
  /// A launch stays open until this or `interval_through` is called for it.
  void end_unchecked(const SharedLaunch& launch);

  /// Whether the launch at which checks start has come.
  bool has_reached_start() const { return count_ + 1 >= options_.first_launch; }

  /// These start a new interval, since all Views are checked now.
  Interval interval_before(const SharedLaunch& launch);
  Interval interval_through(const SharedLaunch& launch);
  /// For a check outside any launch's callbacks.
  Interval interval_until_now() const;

 private:
  enum class Choice : std::uint8_t { not_asked, chosen, left_out };

  bool is_chosen(const Span& span);
  bool is_step_of_open_launch(const Span& span) const;
  void close(const SharedLaunch& launch);
  Interval interval_until(std::uint64_t last_begun, const SharedLaunch& current) const;

  const Options& options_;
  std::map<std::uint32_t, std::vector<std::shared_ptr<const Region>>> regions_;  ///< By thread.
  std::vector<SharedLaunch> open_;  ///< Those of all threads, in the order of their begins.
  PerLabel<std::uint64_t> calls_;
  PerLabel<Choice> choices_;
  std::uint64_t count_ = 0;
  std::uint64_t count_chosen_ = 0;
  SharedLaunch last_ended_;
  std::uint64_t last_checked_ = 0;
};

}  // namespace kp::view_check
