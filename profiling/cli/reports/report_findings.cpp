// The report's last part, which says what to change.
#include <algorithm>
#include <utility>

#include "base/text/units.hpp"
#include "cli/reports/report_parts.hpp"

namespace kp {
namespace {

/// A finding, and the number of others that it stands for.
struct ShownFinding {
  Finding finding;
  std::size_t others = 0;
};

/// On one screen, the costliest of each sort says more than three of one sort.
std::vector<ShownFinding> costliest_of_each_sort(const std::vector<Finding>& findings) {
  std::vector<ShownFinding> shown;
  for (const Finding& finding : findings) {
    const auto sort = std::find_if(shown.begin(), shown.end(), [&](const ShownFinding& known) {
      return known.finding.id == finding.id;
    });
    if (sort == shown.end()) {
      shown.push_back({finding});
      continue;
    }
    ++sort->others;
    sort->finding.bytes = byte_sum(sort->finding.bytes, finding.bytes);
  }
  for (auto& [finding, others] : shown) {
    if (finding.id != "leak" || others == 0) continue;
    finding.evidence = counted(others + 1, "View") + " with " + bytes_text(finding.bytes) +
                       " in all were never freed, and this is the largest.";
  }
  return shown;
}

std::vector<ShownFinding> shown_in(const ReportView& view, const std::vector<Finding>& findings) {
  if (view.fits_one_screen()) return costliest_of_each_sort(findings);
  std::vector<ShownFinding> shown;
  for (const Finding& finding : findings) {
    if (view.accepts(finding.subject)) shown.push_back({finding});
  }
  return shown;
}

std::string saving_text(const Finding& finding) {
  if (finding.seconds == 0) return "";
  return (finding.is_upper_bound ? " (at most " : " (") + seconds_text(finding.seconds) + ')';
}

}  // namespace

void ReportParts::findings(const std::vector<Finding>& findings) {
  const std::vector<ShownFinding> shown = shown_in(view_, findings);
  if (view_.match && shown.empty()) return;
  page_.gap();
  const std::string ignored =
      view_.ignored > 0 ? ", and " + count_text(view_.ignored) + " ignored" : "";
  if (findings.empty()) {
    return page_.paragraph("", "No findings" + ignored + '.' +
                                   (summary_.detailed ? ""
                                                      : " For memory, copies and fences, "
                                                        "record a profile with kp run."));
  }
  std::size_t count = findings.size();
  for (const auto& [finding, others] : shown) count -= finding.id == "leak" ? others : 0;
  std::string saving_note = findings.front().seconds > 0 ? ", with what each would save" : "";
  if (has_ranks() && !saving_note.empty()) saving_note += " the average rank";
  page_.paragraph("", titled("Findings", shown.size(), count) + ignored + saving_note, Ink::bold);
  std::string_view last_remedy;
  for (std::size_t index = 0; index < shown.size(); ++index) {
    const auto& [finding, others] = shown[index];
    page_.line("  " + finding.id + ": ", finding.subject,
               saving_text(finding) + (others > 0 ? " and " + count_text(others) + " more" : ""),
               Ink::cyan);
    if (index >= limits_.findings) continue;
    sites_of(finding);
    const bool is_said = std::exchange(last_remedy, finding.remedy) == finding.remedy;
    // A single line would be over before it said what to do.
    const std::string advice = limits_.prose_lines == 1 ? finding.remedy : finding.advice();
    page_.paragraph("    ", is_said ? finding.evidence : advice, Ink::plain, limits_.prose_lines);
  }
}

void ReportParts::sites_of(const Finding& finding) {
  const std::size_t most = limits_.findings == no_limit ? no_limit : 1;
  const std::vector<SiteRow>& sites = finding.sites;
  for (std::size_t index = 0; index < std::min(most, sites.size()); ++index) {
    std::string after =
        sites.size() > 1 ? " (" + percent_text(100 * sites[index].share) + " of calls)" : "";
    if (sites.size() > most) after += " and " + count_text(sites.size() - most) + " more";
    page_.line("    at ", place_text(sites[index].place, page_.has_full_names()), after,
               Ink::faint);
  }
}

}  // namespace kp
