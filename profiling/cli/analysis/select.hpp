// A profile is cut before it is merged and summarized, so every output shows the selected part with
// no code of its own. What cannot be cut exactly is removed, and must not be shown as 0.
#pragma once

#include <optional>
#include <string>

#include "cli/analysis/window.hpp"
#include "model/job_profile.hpp"

namespace kp {

struct Selection {
  std::optional<std::string> region;  ///< Its label, or its display name.
  std::optional<Instant> from{};
  std::optional<Instant> to{};

  bool has_window() const { return from || to; }
  bool cuts() const { return region || has_window(); }
};

/// Keeps the window and, in that, the calls of the region with all that is nested in them. The
/// profile's `seconds` become those of what is kept, and its `window` and `focus` are set. A rank
/// that never entered the region stays, with no time.
void select(const Selection& selection, Profile& profile);
/// A job of several ranks also loses its list of ranks. See `Summary::has_spreads`.
void select(const Selection& selection, JobProfile& job);

/// Tells a report's reader what was removed.
std::vector<std::string> selection_notes(const Measurements& cut);

}  // namespace kp
