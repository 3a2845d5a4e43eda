#include "cli/analysis/sites.hpp"

#include <algorithm>
#include <map>

namespace kp {

SiteNames::SiteNames(const Measurements& job) : code_(job.code), wrappers_(job) {}

std::vector<SiteRow> SiteNames::rows(const Sites& sites) const {
  double all_calls = 0;
  for (const Sites::Site& site : sites.all()) all_calls += site.calls;
  std::map<Place, SiteRow> by_place;
  for (const Sites::Site& site : sites.all()) {
    const auto frames = code_.lines.find(site.stack);
    if (frames == code_.lines.end() || frames->second.empty()) continue;
    const SourceLine& frame = frames->second[wrappers_.users_frame(frames->second)];
    const SiteRow first{{frame.function, frame.file, frame.line}};
    by_place.try_emplace(place_of(frame), first).first->second.share +=
        ratio(site.calls, all_calls);
  }
  std::vector<SiteRow> rows;
  rows.reserve(by_place.size());
  for (auto& [place, row] : by_place) {
    row.share = std::min(row.share, 1.0);  // Rounding may have passed it.
    rows.push_back(std::move(row));
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const SiteRow& a, const SiteRow& b) { return a.share > b.share; });
  return rows;
}

bool SiteNames::has_line(const std::string& label) const {
  const auto frames = code_.lines.find(label);
  return frames != code_.lines.end() && !frames->second.empty() && frames->second[0].line > 0;
}

std::string SiteNames::function_name(const std::string& label) const {
  const std::vector<CodeAddress> addresses = decode_stack(label);
  if (addresses.empty()) return label;
  const auto frames = code_.lines.find(label);
  if (frames != code_.lines.end() && !frames->second.empty()) return frames->second[0].function;
  const auto module = code_.modules.find(addresses[0].module);
  if (module == code_.modules.end()) return "(in an unknown library)";
  return "(in " + std::string(file_name_of(module->second.path)) + ')';
}

}  // namespace kp
