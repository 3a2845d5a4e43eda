#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/profile.hpp"

namespace kp {

/// A file and a line or, without debug information, a function and 0.
using Place = std::pair<std::string, std::uint32_t>;

Place place_of(const SourceLine& frame);

/// Many projects launch all kernels through a function of their own, such as `par_for`, whose line
/// tells the user nothing. No list could name them all. What gives one away is that its callers
/// choose the label: several callers come through one place, each with one label of its own.
class ThinWrappers {
 public:
  explicit ThinWrappers(const Measurements& job);

  /// The index of the first of `frames` that is in no wrapper, or else of the last.
  std::size_t users_frame(const std::vector<SourceLine>& frames) const;

 private:
  std::set<Place> places_;
};

}  // namespace kp
