#pragma once

#include <string>
#include <vector>

#include "cli/analysis/thin_wrappers.hpp"
#include "model/profile.hpp"

namespace kp {

struct SiteRow {
  SourceLine place;
  double share = 0;  ///< Of the calls, from 0 to 1.
};

/// Names the places in the user's code from which things were called.
class SiteNames {
 public:
  /// It looks at all of the job's sites, to tell thin wrappers, and copies what it needs.
  explicit SiteNames(const Measurements& job);

  /// One for each place, with the largest share first. A stack that is not resolved has no row, so
  /// the shares may add up to less than 1.
  std::vector<SiteRow> rows(const Sites& sites) const;

  /// For the label of a `Kind::function`: that function's name, or else its module's, such as
  /// `(in libm.so.6)`. A phrase stays as it is.
  std::string function_name(const std::string& label) const;
  /// Whether the line at which that function starts is known. The label is then a site.
  bool has_line(const std::string& label) const;

 private:
  CodeTable code_;
  ThinWrappers wrappers_;
};

}  // namespace kp
